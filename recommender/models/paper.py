"""The MVAL paper's model (Cai et al., IJCAI 2019) and its two baselines.

The mapping reads the reduced visual view: the paper's input is a PCA too, and the layers behind it
are the paper's. Every round trains from scratch, since the PCAs of tags and viewers are fitted anew.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.utils.extmath import randomized_svd
from torch import Tensor, nn

from recommender.dataset import Dataset, Floats, Indices, rows_of
from recommender.models.base import Assessment
from recommender.models.networks import make_optimiser, perceptron
from recommender.models.paper_options import Training

WIDTH = 32
MAPPING_LAYERS = (1024, 512, WIDTH)
CLASSIFIER_LAYERS = (2 * WIDTH, 48, 32, 1)
BATCHES = 100
EPOCHS = 6
WEIGHT_DECAY = 1.0
CHUNK = 16_384


class Network(nn.Module):
    def __init__(self, visual_width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.mapping = perceptron((visual_width, *MAPPING_LAYERS), rng)
        self.classifier = perceptron(CLASSIFIER_LAYERS, rng)

    def classify(self, text: Tensor, viewers: Tensor) -> Tensor:
        return self.classifier(torch.cat([text, viewers], dim=1)).squeeze(1).sigmoid()


@dataclass
class PaperModel:
    name: ClassVar[str] = "paper"
    uses_tags: ClassVar[bool] = True
    records_teach_mapping: ClassVar[bool] = True

    network: Network
    text_mean: Floats
    text_axes: Floats
    viewer_keys: NDArray[np.int64]
    viewer_vectors: Floats

    @classmethod
    def train(
        cls, data: Dataset, rng: np.random.Generator, options: Mapping[str, Any], previous: Self | None = None
    ) -> Self:
        training = Training.from_options(options)
        meanings = _mean_embeddings(data)[cls._tagged(data)]
        mean = meanings.sum(axis=0) / max(len(meanings), 1)
        history = _history(data)
        model = cls(
            Network(max(data.visual.shape[1], 1), rng),
            mean,
            _principal_axes(meanings - mean, rng),
            data.viewer_keys,
            np.asarray(history @ _principal_axes(history, rng)),
        )
        model._fit(data, training, rng)
        return model

    def _fit(self, data: Dataset, training: Training, rng: np.random.Generator) -> None:
        records, tagged = data.records, self._tagged(data)
        text, viewers = self._text(data), torch.from_numpy(self.viewer_vectors)
        by_video = csr_array(
            (np.ones(len(records), bool), (records.video, np.arange(len(records)))),
            (data.video_count, len(records)),
        )
        groups = np.flatnonzero(tagged), np.flatnonzero(~tagged & (data.frequency > 0))
        batches = min(BATCHES, max(map(len, groups)))
        if not batches:
            return
        epochs = training.epochs or EPOCHS * BATCHES // batches
        optimiser = make_optimiser(self.network.parameters(), training, WEIGHT_DECAY)
        # The paper's SGD keeps its rate. AdamW settles only if its rate falls.
        last_factor = 1 if training.optimiser == "sgd" else 0
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, last_factor, epochs * batches)
        # Equation (3) is a sum. Dividing by a constant keeps its minimum, and makes a step's size
        # independent of the log's.
        step_size = max(len(records), len(groups[0])) / batches
        for _ in range(epochs):
            splits = (np.array_split(rng.permutation(group), batches) for group in groups)
            for known, unknown in zip(*splits, strict=True):
                videos = np.concatenate([known, unknown])
                mapped = self.network.mapping(_visual(data, videos))
                reconstruction = (mapped[: len(known)] - text[known]).square().sum()
                guessed = (
                    mapped[len(known) :] if self.records_teach_mapping else mapped[len(known) :].detach()
                )
                owner, record = by_video[videos].tocoo().coords
                views = torch.cat([text[known], guessed]).index_select(0, torch.from_numpy(owner))
                chance = self.network.classify(views, viewers[records.viewer[record]])
                classification = (chance - torch.from_numpy(records.watched[record]).float()).square().sum()
                optimiser.zero_grad()
                ((reconstruction + float(training.trade_off) * classification) / step_size).backward()
                optimiser.step()
                schedule.step()

    def predict(self, data: Dataset, viewers: Indices, videos: Indices) -> Floats:
        needed, position = np.unique(videos, return_inverse=True)
        views = self._mapped(data, needed)
        tagged = np.flatnonzero(self._tagged(data)[needed] & self.text_axes.any())
        views[tagged] = self._text(data)[needed[tagged]]
        return self._chances(data, viewers, views, position)

    def assess(self, data: Dataset) -> Assessment:
        records, tagged = data.records, np.flatnonzero(self._tagged(data))
        mapped = self._mapped(data, np.arange(data.video_count))
        chance = self._chances(data, records.viewer, mapped, records.video)
        counts = np.where(data.frequency > 0, data.frequency, np.nan)

        def mean_by_video(values: NDArray[Any]) -> Floats:
            return (np.bincount(records.video, values, data.video_count) / counts).astype(np.float32)

        text = self._text(data)[tagged]
        spread = float(text.square().sum())
        return Assessment(
            inconsistency=mean_by_video((chance > 0.5) != records.watched),
            uncertainty=mean_by_video(1 - np.abs(2 * chance - 1)),
            v2t_error=float((mapped[tagged] - text).square().sum()) / spread if spread else None,
        )

    @classmethod
    def _tagged(cls, data: Dataset) -> NDArray[np.bool_]:
        return data.tagged & cls.uses_tags

    def _text(self, data: Dataset) -> Tensor:
        text = np.zeros((data.video_count, WIDTH), np.float32)
        # A model that was trained before there were tags has no axes to place them on.
        if self.text_axes.any() and data.tagged.any():
            text[data.tagged] = (_mean_embeddings(data)[data.tagged] - self.text_mean) @ self.text_axes
        return torch.from_numpy(text)

    @torch.no_grad()
    def _mapped(self, data: Dataset, videos: Indices) -> Tensor:
        chunks = np.array_split(videos, len(videos) // CHUNK + 1)
        return torch.cat([self.network.mapping(_visual(data, chunk)) for chunk in chunks])

    @torch.no_grad()
    def _chances(self, data: Dataset, viewers: Indices, views: Tensor, view_rows: Indices) -> Floats:
        # Row -1, for a viewer who came after training, is the added row of zeros.
        vectors = torch.from_numpy(np.pad(self.viewer_vectors, ((0, 1), (0, 0))))
        viewer_rows = rows_of(self.viewer_keys, data.viewer_keys)[viewers]
        chunks = np.array_split(np.arange(len(viewers)), len(viewers) // CHUNK + 1)
        chances = [
            self.network.classify(views[view_rows[chunk]], vectors[viewer_rows[chunk]]) for chunk in chunks
        ]
        return torch.cat(chances).numpy()

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        weights = {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}
        return weights | {name: getattr(self, name) for name in _SAVED_FIELDS}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        network = Network(arrays["mapping.0.weight"].shape[1], np.random.default_rng(0))
        network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
        return cls(network, *(arrays[name] for name in _SAVED_FIELDS))


_SAVED_FIELDS = ("text_mean", "text_axes", "viewer_keys", "viewer_vectors")


class ReconstructionOnlyModel(PaperModel):
    """V2T*: the mapping learns from equation (1) alone."""

    name = "v2t-star"
    records_teach_mapping = False


class SingleViewModel(PaperModel):
    """The same networks on the visual view alone, for all training videos."""

    name = "single-view"
    uses_tags = False


def _visual(data: Dataset, videos: Indices) -> Tensor:
    if not data.visual.shape[1]:
        return torch.zeros(len(videos), 1)
    return torch.from_numpy(np.asarray(data.visual[videos]))


def _mean_embeddings(data: Dataset) -> Floats:
    counts = np.diff(data.tags.indptr).clip(min=1).astype(np.float32)
    return (data.tags @ data.tag_vectors) / counts[:, None]


def _history(data: Dataset) -> csr_array:
    """viewers x (videos, then profile fields): +1 for a watch and -1 for none, scaled to unit length."""
    records = data.records
    counts = np.bincount(records.viewer, minlength=data.viewer_count)
    signs = np.where(records.watched, 1, -1) / np.sqrt(counts[records.viewer])
    history = csr_array((signs, (records.viewer, records.video)), (data.viewer_count, data.video_count))
    return csr_array(hstack([history, 0.3 * data.profiles]), dtype=np.float32)


def _principal_axes(rows: Floats | csr_array, rng: np.random.Generator) -> Floats:
    """32 axes, or fewer and then zeros, on which the rows have a mean variance of 1."""
    axes = np.zeros((rows.shape[1], WIDTH), np.float32)
    if count := min(WIDTH, *rows.shape):
        _, strengths, directions = randomized_svd(rows, count, random_state=rng.integers(2**31))
        if strengths[0] > 1e-5:
            axes[:, :count] = directions.T * np.sqrt(rows.shape[0] * WIDTH / np.square(strengths).sum())
    return axes
