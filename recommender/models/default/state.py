"""What is kept of a fit: named arrays, keyed so that they outlive changes to the catalogue."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from recommender.dataset import Dataset, Floats, Indices, rows_of
from recommender.models.default.affinity import Affinity
from recommender.models.default.features import (
    Features,
    numbered,
    text_features,
    video_features,
    viewer_features,
)
from recommender.models.default.fit import WIDTH, Fit
from recommender.models.default.matrices import array, tensor
from recommender.models.default.side import Side

CHUNK = 16_384


class State:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.arrays = dict(arrays)
        self.intercept = float(arrays["intercept"][0])
        self.viewer_spread: Floats = arrays["viewer.spread"]
        self.width = len(self.viewer_spread)

    @classmethod
    def untrained(cls) -> "State":
        """Even odds for everything."""
        empty = np.zeros((0, 1), np.float32)
        return cls(
            {
                "intercept": np.zeros(1),
                "records": np.zeros(1, np.int64),
                "video.spread": np.zeros((2, 1), np.float32),
                "viewer.spread": np.ones(1, np.float32),
                "viewer.keys": np.zeros(0, np.int64),
                "viewer.vectors": empty,
                "viewer.variances": empty,
            }
        )

    @classmethod
    def of(cls, fit: Fit, affinity: Affinity, data: Dataset) -> "State":
        videos, viewers = fit.videos, fit.viewers
        video_weights = torch.cat([videos.weights, affinity.weights], 1)
        extra = (0, affinity.weights.shape[1])
        spread = videos.priors.of_offsets() + videos.content_variances
        tagged = data.tagged[fit.rows]
        shares = np.stack([~tagged, tagged]) * data.frequency[fit.rows] + 1e-6
        viewer_spread = (viewers.priors.of_offsets() + viewers.content_variances).mean(0)
        state = cls(
            {
                "intercept": np.array([fit.intercept]),
                "records": np.array([len(data.records)]),
                "tagged": np.array([data.tagged.sum()]),
                "video.keys": data.video_keys[fit.rows],
                "video.vectors": array(videos.vectors.half()),  # only a starting point
                "video.spread": array(tensor(shares / shares.sum(1)[:, None]) @ spread),
                "viewer.keys": data.viewer_keys,
                "viewer.vectors": array(torch.cat([viewers.vectors, affinity.viewers], 1)),
                "viewer.variances": array(viewers.variances),
                "viewer.spread": np.pad(array(viewer_spread), extra, constant_values=affinity.prior),
                **_side_arrays("video", videos, video_weights),
                **_side_arrays("viewer", viewers, torch.nn.functional.pad(viewers.weights, extra)),
            }
        )
        if (mapping := fit.design.mapping_weights(video_weights)) is not None:
            state.arrays |= {
                "video.mapping.keys": np.arange(len(mapping)),
                "video.mapping.weights": array(mapping),
            }
        if fit.design.text:
            rows = fit.rows[tagged]
            mapped = state._product("video", {"mapping": numbered(data.visual[rows])})
            state.arrays["mapping.bias"] = (state._text(data, rows) - mapped).mean(0)
        return state

    def resume(self, data: Dataset) -> Fit:
        """A fit on `data` that starts where this one ended."""
        fit = Fit(data)
        for name, side, keys in (
            ("video", fit.videos, data.video_keys[fit.rows]),
            ("viewer", fit.viewers, data.viewer_keys),
        ):
            for view, weights in side.design.split(side.weights):
                known = self.weights(name, view.name, view.keys)[:, :WIDTH]
                weights[:] = tensor(known) if view.axes is None else tensor(view.axes).T @ tensor(known)
            for place, view_name in enumerate(side.priors.names):
                if (priors := self.arrays.get(f"{name}.{view_name}.priors")) is not None:
                    side.priors.table[place] = tensor(priors)
            side.content = side.design.times(side.weights)
            side.vectors = tensor(self._known(name, "vectors", keys, array(side.content).copy()))
        fit.viewers.variances = tensor(self.viewer_variances(data))
        fit.settle_variances()
        return fit

    def weights(self, side: str, view: str, keys: NDArray[np.int64]) -> Floats:
        """A view's weights for the columns with these keys: zero for one that training never saw."""
        return self._known(f"{side}.{view}", "weights", keys, np.zeros((len(keys), self.width), np.float32))

    def contents(self, data: Dataset, videos: Indices) -> Floats:
        """The videos' vectors without their own offsets."""
        contents, tagged = np.empty((len(videos), self.width), np.float32), data.tagged
        for start in range(0, len(videos), CHUNK):
            rows, part = videos[start : start + CHUNK], contents[start : start + CHUNK]
            features, has_tags = video_features(data, rows), tagged[rows]
            part[:] = self._product("video", features)
            if "mapping.bias" in self.arrays:
                text = self._product("video", {"mapping": features["visual"]})
                text[has_tags] = self._text(data, rows[has_tags]) - self.arrays["mapping.bias"]
                part += text
        return contents

    def viewers(self, data: Dataset) -> Floats:
        return self._known(
            "viewer", "vectors", data.viewer_keys, self._product("viewer", viewer_features(data))
        )

    def viewer_variances(self, data: Dataset) -> Floats:
        return self._known(
            "viewer",
            "variances",
            data.viewer_keys,
            np.tile(self.viewer_spread[:WIDTH], (data.viewer_count, 1)),
        )

    def _text(self, data: Dataset, rows: Indices) -> Floats:
        return self._product("video", text_features(data, rows))

    def _product(self, side: str, features: Features) -> Floats:
        total = np.float32(0)
        for name, feature in features.items():
            weights, matrix = self.weights(side, name, feature.keys), feature.matrix
            # numpy's own threads would contend with torch's.
            total = total + (
                array(tensor(matrix) @ tensor(weights))
                if isinstance(matrix, np.ndarray)
                else matrix @ weights
            )
        return np.asarray(total)

    def _known(self, owner: str, field: str, keys: NDArray[np.int64], values: Floats) -> Floats:
        """`values`, overwritten with the stored row for each key that has one."""
        if f"{owner}.keys" in self.arrays:
            rows = rows_of(self.arrays[f"{owner}.keys"], keys)
            values[rows >= 0] = self.arrays[f"{owner}.{field}"][rows[rows >= 0], : values.shape[1]]
        return values


def _side_arrays(name: str, side: Side, weights: Tensor) -> dict[str, NDArray[Any]]:
    arrays = {
        f"{name}.{view}.priors": array(table)
        for view, table in zip(side.priors.names, side.priors.table, strict=True)
    }
    for view, part in side.design.split(weights):
        arrays[f"{name}.{view.name}.keys"] = view.keys
        arrays[f"{name}.{view.name}.weights"] = array(part if view.axes is None else tensor(view.axes) @ part)
    return arrays
