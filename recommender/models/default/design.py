"""The linear map from weights to what content alone predicts of each video's or viewer's vector."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from recommender.dataset import Dataset, Floats, Indices
from recommender.models.default.features import Feature, Features, text_features, video_features
from recommender.models.default.mapping import Mapping
from recommender.models.default.matrices import Dense, Sparse, array, principal_axes, tensor

BANDS = 12
TEXT_AXES = 128


class View:
    """One feature, ready for training.

    Its columns fall into bands that share a penalty: a sparse column by how often it is used, and a
    dense one by its rank.
    """

    def __init__(self, name: str, feature: Feature, rotate: bool = False) -> None:
        self.name, self.keys, self.axes = name, feature.keys, None
        matrix = feature.matrix
        self.matrix: Dense | Sparse
        if isinstance(matrix, csr_array):
            uses = np.bincount(matrix.indices, minlength=matrix.shape[1])
            used = np.flatnonzero(uses)
            columns = (np.cumsum(uses > 0) - 1)[matrix.indices]
            self.matrix = Sparse(
                csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(used)))
            )
            self.keys, sizes = feature.keys[used], uses[used]
        else:
            if rotate:
                matrix, self.axes = _principal(matrix)
            self.matrix, sizes = Dense(matrix), np.arange(matrix.shape[1]) + 1
        self.bands = np.minimum(np.log2(sizes).astype(np.int64), BANDS - 1)
        self.energy = max(self.matrix.energy / max(matrix.shape[0], 1), feature.least_energy)
        """The mean squared length of a row."""


def _principal(matrix: Floats) -> tuple[Floats, Floats]:
    """The solver and the penalties both take columns to be nearly uncorrelated."""
    centred = tensor(matrix - matrix.mean(0))
    axes = principal_axes(centred.T @ centred)[1][:, : min(TEXT_AXES, len(matrix))]
    return array(centred @ axes), array(axes)


def _views(features: Features, rotate: bool = False) -> list[View]:
    views = (
        View(name, feature, rotate) for name, feature in features.items() if 0 not in feature.matrix.shape
    )
    return [view for view in views if view.energy > 1e-9]


class Design:
    """Weights are one matrix: the views' columns, one view after another, by the vectors' width."""

    def __init__(self, features: Features) -> None:
        self.direct = _views(features)
        self.views = list(self.direct)

    def split(self, weights: Tensor) -> Iterator[tuple[View, Tensor]]:
        return zip(self.views, weights.split([len(view.bands) for view in self.views]), strict=True)

    def times(self, weights: Tensor, squared: bool = False) -> Tensor:
        return _sum_of_products(self.direct, dict(self.split(weights)), squared)

    def transposed_times(self, values: Tensor, squared: bool = False) -> Tensor:
        return torch.cat([view.matrix.transposed_times(values, squared) for view in self.direct])


class VideoDesign(Design):
    """Adds the text view: a tagged video's own, and the mapped visual view for any other."""

    def __init__(self, data: Dataset, rows: Indices) -> None:
        super().__init__(video_features(data, rows))
        tagged = np.flatnonzero(data.tagged[rows])
        self.tagged = tensor(tagged, np.int64)
        self.visual = next((view for view in self.direct if view.name == "visual"), None)
        videos = rows[tagged]
        text = text_features(data, videos)
        self.text = _views(text, rotate=True)
        self.views += self.text
        visual = data.visual[videos, : data.visual.shape[1] if self.visual else 0]
        self.mapping = Mapping(visual, data.has_visual[videos], text["meaning"].matrix)

    def times(self, weights: Tensor, squared: bool = False) -> Tensor:
        if not self.text:
            return super().times(weights, squared)
        parts = dict(self.split(weights))
        text = _sum_of_products(self.text, parts, squared)
        if not squared:
            mapped = self.mapping.weights(text)
            text = self.mapping.unexplained(text, mapped)
            if self.visual:
                parts[self.visual] = parts[self.visual] + mapped
        return _sum_of_products(self.direct, parts, squared).index_add_(0, self.tagged, text)

    def transposed_times(self, values: Tensor, squared: bool = False) -> Tensor:
        parts = {view: view.matrix.transposed_times(values, squared) for view in self.direct}
        text = values[self.tagged]
        if not squared:
            text = self.mapping.text_gradient(text, parts[self.visual] if self.visual else text[:0])
        return torch.cat(
            [*parts.values(), *(view.matrix.transposed_times(text, squared) for view in self.text)]
        )

    def mapping_weights(self, weights: Tensor) -> Tensor | None:
        if not (self.text and self.visual):
            return None
        return self.mapping.weights(_sum_of_products(self.text, dict(self.split(weights))))

    def times_without_tags(self, weights: Tensor) -> Tensor:
        """As `times`, but with the mapped visual view in place of every video's tags."""
        parts = dict(self.split(weights))
        if self.visual and (mapped := self.mapping_weights(weights)) is not None:
            parts[self.visual] = parts[self.visual] + mapped
        return _sum_of_products([view for view in self.direct if view.name != "tagged"], parts)


def _sum_of_products(views: list[View], weights: dict[View, Tensor], squared: bool = False) -> Tensor:
    total = weights[views[0]].new_zeros(views[0].matrix.rows, weights[views[0]].shape[1])
    for view in views:
        view.matrix.add_product(total, weights[view], squared)
    return total
