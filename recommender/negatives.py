"""Unwatched records for a log that holds only watches."""

import numpy as np
from numpy.typing import NDArray

from recommender.dataset import Records

LEAST_UNWATCHED_SHARE = 0.02
ATTEMPTS = 4


def lacks_negatives(records: Records) -> bool:
    """A stray unwatched row in a log of watches does not make it a log of impressions."""
    return bool(np.count_nonzero(~records.watched) < LEAST_UNWATCHED_SHARE * len(records))


def draw_negatives(records: Records, seed: int) -> Records:
    """For each watch, an unwatched record of the same viewer, on a video drawn by popularity.

    Records that are appended later move only a matching share of the draws, so that one round
    learns from nearly the same negatives as the last. A draw that keeps meeting pairs that are
    already there is given up.
    """
    watches = records.select(records.watched)
    if not len(watches):
        return watches
    stride = int(records.video.max()) + 1
    taken = np.sort(records.viewer.astype(np.int64) * stride + records.video)
    waiting = np.arange(len(watches))
    video = np.full(len(watches), -1, watches.video.dtype)
    for attempt in range(ATTEMPTS):
        keys = np.random.default_rng([seed, attempt]).integers(2**64, size=len(watches), dtype=np.uint64)
        drawn = watches.video[_jump_hash(keys[waiting], len(watches))]
        pairs, first = np.unique(watches.viewer[waiting].astype(np.int64) * stride + drawn, return_index=True)
        free = taken[np.searchsorted(taken, pairs).clip(max=len(taken) - 1)] != pairs
        video[waiting[first[free]]] = drawn[first[free]]
        taken = np.sort(np.concatenate([taken, pairs[free]]), kind="stable")
        waiting = np.flatnonzero(video < 0)
    return Records(watches.viewer, video, ~watches.watched).select(video >= 0)


def _jump_hash(keys: NDArray[np.uint64], count: int) -> NDArray[np.int64]:
    """Lamping and Veach's consistent hash: uniform below `count`, and mostly unchanged as that grows."""
    result = np.zeros(len(keys), np.int64)
    moving, bucket = np.arange(len(keys)), np.zeros(len(keys))
    while len(moving):
        keys = keys * np.uint64(2862933555777941757) + np.uint64(1)
        bucket = np.floor((bucket + 1) * 2**31 / ((keys >> np.uint64(33)) + np.uint64(1)))
        inside = bucket < count
        moving, bucket, keys = moving[inside], bucket[inside], keys[inside]
        result[moving] = bucket
    return result
