import numpy as np
import pytest

from annotation.errors import Invalid
from annotation.learning import feature_writing as writing
from annotation.learning.features import Features
from annotation.services.locking import locked
from recommender.encoders.visual import VideoFeatures
from tests.support.factories import make_campaign


@pytest.fixture
def campaign(db):
    return make_campaign([1] * 40)


@pytest.fixture
def keys(campaign):
    return list(campaign.videos.order_by("pk").values_list("pk", flat=True))


def import_vectors(campaign, keys, vectors):
    with (
        writing.staged_ready_made(campaign, np.array_split(np.float32(vectors), 2)) as block,
        locked(campaign.pk),
    ):
        writing.attach_ready_made(campaign, block, keys)


def store_encoded(campaign, key, frames, encoder="stylistic"):
    features = VideoFeatures(np.mean(frames, axis=0), np.float32(frames))
    writing.attach(campaign, writing.stage_encoded(campaign, encoder, [key], [features]), [key])


def test_the_newest_vectors_win_and_a_video_without_any_reads_as_zeros(campaign, keys):
    import_vectors(campaign, keys[:3], [[1, 1], [2, 2], [3, 3]])
    import_vectors(campaign, [keys[3], keys[1], keys[2]], [[4, 4], [9, 9], [3, 3]])
    assert Features(campaign).pooled(keys[4::-1])[:, 0].tolist() == [0, 4, 3, 9, 1]
    assert campaign.videos.filter(has_features=True).count() == 4


def test_vectors_of_different_kinds_never_mix(campaign, keys):
    store_encoded(campaign, keys[0], [[1, 1]])
    with pytest.raises(Invalid, match="cannot be mixed with the campaign's stylistic"):
        import_vectors(campaign, keys[1:3], [[1, 2], [3, 4]])
    import_vectors(campaign, keys[:2], [[1, 2, 3], [4, 5, 6]])
    assert (Features(campaign).encoder, Features(campaign).width) == ("ready-made", 3)
    with pytest.raises(Invalid, match="2 wide"):
        import_vectors(campaign, keys[1:3], [[1, 2], [3, 4]])


def test_merging_small_blocks_changes_no_vector_and_loses_no_newer_one(campaign, keys):
    for number, key in enumerate(keys[:20]):
        store_encoded(campaign, key, [[number, frame] for frame in range(1 + number % 3)])
    merged = writing.stage_merged(campaign)
    store_encoded(campaign, keys[0], [[7, 7]])
    writing.attach_merged(campaign, *merged)

    features = Features(campaign)
    assert len(features.blocks) == 2
    assert features.pooled(keys[:3]).tolist() == [[7, 7], [1, 0.5], [2, 1]]
    assert features.frames(keys[17]).tolist() == [[17, 0], [17, 1], [17, 2]]


def test_inception_frames_are_read_whitened_and_pooled_by_their_mean(campaign, keys):
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(6, 6)) * [9, 5, 3, 1, 1, 1]
    for key in keys:
        store_encoded(campaign, key, 4 + rng.normal(size=(5, 6)) @ mixing, "inception")
    raw_space = Features(campaign).space
    writing.attach_whitening(campaign, writing.stage_whitening(campaign))

    features = Features(campaign)
    frames = np.stack([features.frames(key) for key in keys])
    assert np.cov(frames.reshape(-1, 6).T) == pytest.approx(np.eye(6), abs=0.02)
    assert features.pooled(keys) == pytest.approx(frames.mean(axis=1), abs=0.05)
    assert features.space != raw_space
    assert writing.stage_whitening(campaign) is None
