"""The reduced visual and caption views of a campaign, kept up to date as blocks of vectors arrive."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from annotation.learning import array_cache
from annotation.learning.array_cache import Arrays, digest
from annotation.learning.features import Features
from annotation.learning.snapshot import Keys
from annotation.learning.stored import read_arrays, write_arrays
from annotation.models.campaigns import Campaign
from annotation.models.rounds import ViewReduction
from recommender.dataset import Floats, Mask, rows_of
from recommender.reduction import CAPTION_WIDTH, CHUNK_ROWS, SAMPLE_ROWS, VISUAL_WIDTH, Reduction

WIDTHS = {"visual": VISUAL_WIDTH, "captions": CAPTION_WIDTH}
# A new PCA costs a pass over all vectors and the warm start, so it waits for this share of new ones.
REFIT_GROWTH = 0.25
ABSENT = 0


class Vectors(Protocol):
    @property
    def space(self) -> str:
        """Vectors of two spaces never mix."""

    def blocks_of(self, keys: Keys) -> Keys:
        """The primary key of the block that holds each key's vector, or ABSENT."""

    def pooled(self, keys: Keys) -> Floats: ...


@dataclass(frozen=True)
class VisualVectors:
    features: Features

    @property
    def space(self) -> str:
        return self.features.space

    def blocks_of(self, keys: Keys) -> Keys:
        blocks = np.array([block.pk for block in self.features.blocks], np.int64)[self.features.block_of]
        return np.append(blocks, ABSENT)[rows_of(self.features.video_pks, keys)]

    def pooled(self, keys: Keys) -> Floats:
        return self.features.pooled(keys)


@dataclass(frozen=True)
class View:
    values: Floats
    present: Mask
    stored: ViewReduction | None
    version: str

    @property
    def reduction(self) -> Reduction | None:
        return Reduction.from_arrays(read_arrays(self.stored.file)) if self.stored else None


def current_reduction(campaign: Campaign, view: str, keys: Keys, vectors: Vectors) -> ViewReduction | None:
    """The view's stored PCA, fitted now if it is missing or outgrown."""
    blocks = vectors.blocks_of(keys)
    if not len(present := keys[blocks != ABSENT]):
        return None
    stored = campaign.reductions.filter(view=view, space=vectors.space).order_by("pk").last()
    if stored and np.count_nonzero(blocks > stored.last_block) < REFIT_GROWTH * stored.rows:
        return stored
    reduction = Reduction.fit([vectors.pooled(present[:: -(-len(present) // SAMPLE_ROWS)])], WIDTHS[view])
    return campaign.reductions.create(
        view=view,
        space=vectors.space,
        file=write_arrays(campaign.pk, "reductions", reduction.to_arrays()),
        rows=len(present),
        last_block=int(blocks.max()),
    )


def reduced_view(campaign: Campaign, stored: ViewReduction | None, keys: Keys, vectors: Vectors) -> View:
    """A row for each key: its reduced vector, or zeros. Only vectors that are new here are read."""
    if stored is None:
        return View(np.zeros((len(keys), 0), np.float32), np.zeros(len(keys), bool), None, "")
    blocks = vectors.blocks_of(keys) if vectors.space == stored.space else np.full(len(keys), ABSENT)
    basis = np.frombuffer(stored.file.encode(), np.uint8)

    def build() -> Arrays:
        reduction = Reduction.from_arrays(read_arrays(stored.file))
        values = np.zeros((len(keys), reduction.width), np.float32)
        to_reduce = blocks != ABSENT
        if (old := array_cache.outdated(campaign, stored.view)) and np.array_equal(old["basis"], basis):
            old_rows = rows_of(old["keys"], keys)
            same = to_reduce & (np.append(old["blocks"], ABSENT)[old_rows] == blocks)
            for rows in _chunks(same):
                values[rows] = old["values"][old_rows[rows]]
            to_reduce &= ~same
        for rows in _chunks(to_reduce):
            values[rows] = reduction.apply(vectors.pooled(keys[rows]))
        return {"values": values, "keys": keys, "blocks": blocks, "basis": basis}

    version = digest(stored.file, keys, blocks)
    return View(
        array_cache.cached(campaign, stored.view, version, build)["values"], blocks != ABSENT, stored, version
    )


def _chunks(wanted: Mask) -> Iterator[Keys]:
    rows = np.flatnonzero(wanted)
    return (rows[start : start + CHUNK_ROWS] for start in range(0, len(rows), CHUNK_ROWS))
