from dataclasses import replace

import numpy as np
import pytest

from annotation.tables.folder import read_folder
from tests.support import synthetic
from tests.support.synthetic import Shape, generate, write_folder

SHAPE = Shape(videos=300, viewers=200, records=6000, visual_width=8, tags=50)


def test_records_are_distinct_pairs_with_skewed_popularity_and_the_asked_watch_rate():
    records = generate(replace(SHAPE, watch_rate=0.1)).records
    frequency = np.sort(np.bincount(records.video))

    assert len(set(zip(records.viewer, records.video, strict=True))) == len(records) == SHAPE.records
    assert records.watched.mean() == pytest.approx(0.1, abs=0.015)
    assert frequency[-30:].sum() > 0.35 * SHAPE.records


def test_the_seed_decides_everything():
    first, again, other = (generate(SHAPE, seed) for seed in (1, 1, 2))

    assert np.array_equal(first.visual(), again.visual())
    assert np.array_equal(first.records.watched, again.records.watched)
    assert not np.array_equal(first.records.watched, other.records.watched)


def test_a_folder_written_in_chunks_reads_back_as_generated(tmp_path, monkeypatch):
    monkeypatch.setattr(synthetic, "CHUNK", 128)
    world = generate(SHAPE)

    write_folder(world, tmp_path)
    folder = read_folder(tmp_path)

    assert np.allclose(folder.features, world.visual(), atol=0.01)
    assert folder.records.watched.sum() == world.records.watched.sum()
    assert sum(map(len, folder.tags)) == world.tags.nnz
    assert (folder.split(4) == "test").sum() == 90


def test_more_records_than_the_catalogue_can_hold_are_refused():
    with pytest.raises(ValueError, match="At most half"):
        generate(replace(SHAPE, records=40_000))
