"""Clips that show the same four colours, in one order or its reverse, go through the real media pipeline."""

import numpy as np
import pytest
from PIL import Image

from annotation.learning.features import Features
from annotation.models.relevance import MethodComparison, RelevanceList
from annotation.services import media
from recommender.dataset import no_columns
from recommender.relevance.arrays import ones_at
from recommender.relevance.base import Content, Task
from recommender.relevance.protocol import run_trial
from tests.support.factories import make_campaign
from tests.support.genres import shorten_training, train_serving
from tests.support.videos import HEIGHT, WIDTH, give_sources, write_video

CLIPS = 32
COLOURS = np.array([(200, 30, 30), (30, 200, 30), (30, 30, 200), (200, 200, 30)])
BACKWARDS = np.arange(CLIPS) % 2
SAME_ORDER = [(a, b) for a in range(CLIPS) for b in range(CLIPS) if a != b and BACKWARDS[a] == BACKWARDS[b]]


def write_clip(folder, number):
    colours = COLOURS + np.random.default_rng(number // 2).integers(-25, 25, COLOURS.shape)
    # Both begin and end on the same colour, so that no single place in the sequence gives the order away.
    shown = colours[[0, 2, 1, 0] if BACKWARDS[number] else [0, 1, 2, 0]].tolist()

    def draw(time):
        return Image.new("RGB", (WIDTH, HEIGHT), tuple(shown[int(time)]))

    return write_video(folder / f"{number}.mp4", rate=4, draw=draw)


@pytest.mark.django_db(transaction=True)
def test_the_lstm_learns_what_only_the_order_of_frames_reveals(tmp_path, monkeypatch):
    campaign = make_campaign([1] * CLIPS)
    keys = [video.pk for video in give_sources(campaign, [write_clip(tmp_path, n) for n in range(CLIPS)])]
    media.process_all(campaign)
    features = Features(campaign)
    assert len(features) == CLIPS
    content = Content(features.pooled(keys), no_columns(CLIPS), no_columns(CLIPS))
    lists, hidden = ones_at(*zip(*SAME_ORDER, strict=True), (CLIPS, CLIPS)), np.arange(CLIPS) >= 20
    queries, rng = np.flatnonzero(hidden), np.random.default_rng(0)

    def share_in_same_order(method, frames):
        task = Task(content, lists, np.ones(CLIPS, bool), ones_at([], [], (0, CLIPS)), frames)
        ranked = run_trial(method, task, hidden, queries, seed=0).predictions
        return np.mean(
            [BACKWARDS[found[:10]] == BACKWARDS[query] for query, found in zip(queries, ranked, strict=True)]
        )

    frames = [features.frames(key) for key in keys]
    assert share_in_same_order("two-branch-cosine", frames) > 0.95
    assert share_in_same_order("two-branch-poisson", frames) > 0.95
    assert share_in_same_order("two-branch-poisson", list(map(rng.permutation, frames))) < 0.75
    assert share_in_same_order("cosine", frames) < 0.75

    RelevanceList.objects.bulk_create(
        RelevanceList(video_id=key, relevant=[keys[b] for a, b in SAME_ORDER if a == row])
        for row, key in enumerate(keys)
    )
    shorten_training(monkeypatch)
    train_serving(campaign, "relevance")
    methods = {row["method"]: dict(row["figures"]) for row in MethodComparison.objects.get().methods}
    assert len(methods) == 11
    assert all(figures["hit@30"] == 1 for figures in methods.values())
