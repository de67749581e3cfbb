"""The candidates with the highest dot products, exactly, without scoring them all.

No product exceeds that of the two lengths. Candidates are tried longest first, and a query is finished once
the rest are too short to enter its list. Length follows popularity, so that is usually soon.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.dataset import Floats, Indices, Mask
from recommender.relevance.arrays import blocks

FIRST_STRETCH, LONGEST_STRETCH = 256, 4_096
SAMPLE_ROWS = 4_096
ROUNDING = 1e-4

Found = tuple[Indices, Floats]
"""Rows and their scores, best first; of equal ones, the earlier."""


class Search:
    def __init__(self, candidates: Floats, usual_queries: Floats, absent: Indices | None = None) -> None:
        """`usual_queries` affect only the speed. `absent` candidates are never found."""
        self.candidates = candidates
        # Moving a column's scale from one side to the other changes no product, but tightens the bound.
        self.scale = np.sqrt(_column_sizes(usual_queries) / _column_sizes(candidates))
        lengths = np.empty(len(candidates), np.float32)
        for block in blocks(*candidates.shape):
            scaled = candidates[block] * self.scale
            lengths[block] = np.sqrt(np.vecdot(scaled, scaled))
        order = np.argsort(-lengths, kind="stable")
        self.order = order if absent is None else order[~np.isin(order, absent)]
        self.lengths = np.append(lengths[self.order], 0)
        self.places = np.full(len(candidates), -1)
        self.places[self.order] = np.arange(len(self.order))

    def top(
        self, queries: Floats, count: int, left_out: Sequence[Indices], among: Mask | None = None
    ) -> list[Found]:
        """For each query, at most `count` of the candidates `among` those allowed, less its `left_out`."""
        count = max(1, min(count, len(self.order)))
        found: list[Found] = []
        for block in blocks(len(queries), 4 * count):
            scores, rows = _unpack(
                np.sort(self._best(queries[block], count, left_out[block], among))[:, ::-1]
            )
            sizes = np.isfinite(scores).sum(axis=1).tolist()
            found += [
                (own[:size], values[:size]) for own, values, size in zip(rows, scores, sizes, strict=True)
            ]
        return found

    def _best(self, queries: Floats, count: int, left_out: Sequence[Indices], among: Mask | None) -> Any:
        reach = np.linalg.norm(queries / self.scale, axis=1) * (1 + ROUNDING)
        owners = np.repeat(np.arange(len(queries)), list(map(len, left_out)))
        places = self.places[np.concatenate(left_out)]
        floors = np.full(len(queries), -np.inf, np.float32)
        best = np.full((len(queries), count), NOTHING)
        going, start = np.arange(len(queries)), 0
        while len(going) and start < len(self.order):
            rows = self.order[start : start + min(max(start, FIRST_STRETCH), LONGEST_STRETCH)]
            stretch, inside = self.candidates[rows], (places >= start) & (places < start + len(rows))
            for block in blocks(len(going), 8 * len(rows)):
                some = going[block]
                scores = queries[some] @ stretch.T
                struck = inside & np.isin(owners, some)
                scores[np.searchsorted(some, owners[struck]), places[struck] - start] = -np.inf
                if among is not None:
                    scores[:, ~among[rows]] = -np.inf
                merged = np.hstack([best[some], _contenders(scores, floors[some], rows)])
                best[some] = np.partition(merged, -count)[:, -count:]
                floors[some] = _unpack(best[some, 0])[0]
            start += len(rows)
            going = going[floors[going] <= reach[going] * self.lengths[start]]
        return best


def _contenders(scores: Floats, floors: Floats, rows: Indices) -> NDArray[np.int64]:
    """For each query, the scores that reach its floor, packed. They soon become few."""
    cells = np.flatnonzero(scores >= floors[:, None])
    sizes = np.diff(np.searchsorted(cells, np.arange(len(scores) + 1) * len(rows)))
    packed = np.full((len(scores), sizes.max()), NOTHING)
    packed[np.arange(sizes.max()) < sizes[:, None]] = _pack(scores.ravel()[cells], rows[cells % len(rows)])
    return packed


def _column_sizes(vectors: Floats) -> Floats:
    sample = vectors[:: len(vectors) // SAMPLE_ROWS + 1]
    return np.sqrt(np.square(sample).sum(axis=0) / max(len(sample), 1)) + np.float32(1e-9)


def _pack(scores: Floats, rows: Indices) -> NDArray[np.int64]:
    """One integer that sorts by score, and then by earlier row."""
    return _in_order((scores + np.float32(0)).view(np.int32)).astype(np.int64) << 32 | (2**31 - 1 - rows)


def _unpack(packed: NDArray[np.int64]) -> tuple[Floats, Indices]:
    return _in_order((packed >> 32).astype(np.int32)).view(np.float32), 2**31 - 1 - (packed & 2**31 - 1)


def _in_order(bits: NDArray[np.int32]) -> NDArray[np.int32]:
    """A negative float's bits run backwards. Flipping them is its own inverse."""
    return bits ^ (bits >> 31 & 2**31 - 1)


NOTHING = _pack(np.full(1, -np.inf, np.float32), np.zeros(1, np.int64))[0]
