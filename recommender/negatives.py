"""Unwatched records for a log that holds only watches."""

import numpy as np
from numpy.typing import NDArray

from recommender.dataset import Indices, Records

LEAST_UNWATCHED_SHARE = 0.02
ATTEMPTS = 4
PROBES = 3


def lacks_negatives(records: Records) -> bool:
    """A stray unwatched row in a log of watches does not make it a log of impressions."""
    return bool(np.count_nonzero(~records.watched) < LEAST_UNWATCHED_SHARE * len(records))


def draw_negatives(records: Records, seed: int) -> Records:
    """For each watch, an unwatched record of the same viewer, on a video drawn by popularity.

    A draw takes the video of another watch, found by consistent hashing. So the log's order does not
    matter, and appended records move only a matching share of the draws: one round learns from nearly
    the same negatives as the last. A draw that keeps meeting pairs that are there already is given up.
    """
    watches = records.select(records.watched)
    if not len(watches):
        return watches
    watches = watches.select(np.argsort(_pairs(watches.viewer, watches.video)))
    pairs, taken = _pairs(watches.viewer, watches.video), np.sort(_pairs(records.viewer, records.video))
    places = _hash(pairs, [seed])
    order = np.argsort(places)
    ring, ring_videos = places[order], watches.video[order]

    waiting = np.arange(len(watches))
    video = np.full(len(watches), -1, watches.video.dtype)
    for attempt in range(ATTEMPTS):
        # The nearest of several probes, or a watch behind a wide gap in the ring would be drawn too often.
        probes = np.array([_hash(pairs[waiting], [seed, attempt, probe + 1]) for probe in range(PROBES)])
        following = np.searchsorted(ring, probes) % len(ring)
        drawn = ring_videos[following[(ring[following] - probes).argmin(axis=0), np.arange(len(waiting))]]
        new_pairs, first = np.unique(_pairs(watches.viewer[waiting], drawn), return_index=True)
        free = taken[np.searchsorted(taken, new_pairs) % len(taken)] != new_pairs
        video[waiting[first[free]]] = drawn[first[free]]
        taken = np.sort(np.concatenate([taken, new_pairs[free]]))
        waiting = np.flatnonzero(video < 0)
    return Records(watches.viewer, video, ~watches.watched).select(video >= 0)


def _pairs(viewers: Indices, videos: Indices) -> NDArray[np.uint64]:
    return viewers.astype(np.uint64) << np.uint64(32) | videos.astype(np.uint64)


def _hash(values: NDArray[np.uint64], seed: list[int]) -> NDArray[np.uint64]:
    """The mixing step of SplitMix64."""
    mixed = values + np.random.SeedSequence(seed).generate_state(1, np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed ^ mixed >> np.uint64(31)
