"""PCA of a wide view, fitted once on a sample and applied in chunks, so that it need not fit in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from recommender.dataset import Floats

VISUAL_WIDTH = 256
CAPTION_WIDTH = 128
SAMPLE_ROWS = 16_384
CHUNK_ROWS = 4_096


@dataclass(frozen=True)
class Reduction:
    """Standardises the columns, then keeps the leading components, with a mean squared length of 1."""

    mean: Floats
    projection: Floats

    @classmethod
    def fit(cls, blocks: Sequence[NDArray[Any]], width: int = VISUAL_WIDTH) -> Self:
        """`blocks` are matrices of one width, often memory-mapped; evenly spaced rows are read."""
        step = -(-sum(map(len, blocks)) // SAMPLE_ROWS)
        starts = np.cumsum([0, *map(len, blocks)])
        sample = np.concatenate(
            [block[-start % step :: step] for start, block in zip(starts, blocks, strict=False)],
            dtype=np.float32,
        )
        mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        sample -= mean
        spread = np.sqrt(np.einsum("ij,ij->j", sample, sample, dtype=np.float64) / len(sample))
        # A column that varies only by rounding would be blown up into noise.
        varies = spread > 1e-6 * np.abs(mean)
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=varies).astype(np.float32)
        sample *= scale

        columns = sample.shape[1]
        width = min(width, columns)
        variance, axes = eigh(sample.T @ sample / len(sample), subset_by_index=(columns - width, columns - 1))
        variance, axes = variance[::-1], axes[:, ::-1]
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(width)])
        length = np.sqrt(max(variance.sum(), 1e-12))
        return cls(mean, np.ascontiguousarray(scale[:, None] * axes / length, dtype=np.float32))

    @property
    def width(self) -> int:
        return self.projection.shape[1]

    def apply(self, rows: NDArray[Any]) -> Floats:
        reduced = np.empty((len(rows), self.width), np.float32)
        for start in range(0, len(rows), CHUNK_ROWS):
            chunk = slice(start, start + CHUNK_ROWS)
            np.matmul(
                np.subtract(rows[chunk], self.mean, dtype=np.float32), self.projection, out=reduced[chunk]
            )
        return reduced

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return asdict(self)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return cls(arrays["mean"], arrays["projection"])


def reduced_view(vectors: NDArray[Any], rows: NDArray[np.integer], video_count: int, width: int) -> Floats:
    """A view of a whole catalogue from the `vectors` of some of its `rows`; the others are zero."""
    if not vectors.size:
        return np.zeros((video_count, 0), np.float32)
    reduction = Reduction.fit([vectors], width)
    view = np.zeros((video_count, reduction.width), np.float32)
    view[rows] = reduction.apply(vectors)
    return view
