"""The ready-made features of an import, set against those that the campaign has."""

from collections.abc import Iterator

import numpy as np

from annotation.learning.features import Features
from annotation.models.campaigns import Campaign
from annotation.services.imports.merging import Tally
from annotation.tables.contents import FeatureRows
from annotation.tables.features import read_vectors
from annotation.tables.options import Options
from annotation.tables.reader import Progress


def blocks(rows: FeatureRows, options: Options, step: str, progress: Progress) -> Iterator[np.ndarray]:
    """The file's vectors once more, less the rows that are skipped."""
    done = 0
    for _, vectors in read_vectors(rows.file, options):
        kept = rows.videos[done : done + len(vectors)] >= 0
        done += len(vectors)
        if kept.any():
            yield vectors if kept.all() else vectors[kept]
        progress(step, done / len(rows.videos))


def compare(
    campaign: Campaign | None, rows: FeatureRows, video_pks: np.ndarray, options: Options, progress: Progress
) -> Tally:
    stored = Features(campaign) if campaign else None
    if not stored or options.replace_features:
        return Tally(len(video_pks))
    known = stored.has(video_pks)
    changed = int(known.sum())
    if changed and stored.width == rows.width:
        changed = done = 0
        for vectors in blocks(rows, options, "Comparing features", progress):
            part = slice(done, done := done + len(vectors))
            changed += int(((stored.pooled(video_pks[part]) != vectors).any(axis=1) & known[part]).sum())
    tally = Tally.of(len(video_pks), int(known.sum()), changed)
    if tally:
        stored.require_ready_made(rows.width, rows.file.name)
    return tally
