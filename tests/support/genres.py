"""A small catalogue in which video `n` and viewer `n` belong to genre `n % GENRES`."""

import csv

import numpy as np

from annotation.services import job_runner, jobs
from annotation.services.imports import importing, sources
from annotation.tables.options import Options
from recommender.dataset import no_columns
from recommender.relevance.arrays import ones_at
from recommender.relevance.base import Content, Task

GENRES, VIDEOS, VIEWERS, WIDTH = 4, 160, 80, 12
GENRE = np.arange(VIDEOS) % GENRES


def looks(genres, signal=2, seed=0):
    return (
        signal * np.tile(np.eye(GENRES), WIDTH // GENRES)[genres]
        + np.random.default_rng(seed).normal(0, 0.5, (len(genres), WIDTH))
    ).astype(np.float32)


def picks(owners, each, seed):
    """For each owner, some videos of its genre, the lower numbers more often."""
    rng, chance = np.random.default_rng(seed), 1 / np.sqrt(1 + np.arange(VIDEOS // GENRES))
    places = [rng.choice(len(chance), each, replace=False, p=chance / chance.sum()) for _ in range(owners)]
    return [
        (owner, int(place) * GENRES + owner % GENRES) for owner in range(owners) for place in places[owner]
    ]


def genre_task(signal=2, tagged=False):
    tags = ones_at(np.arange(VIDEOS), GENRE, (VIDEOS, GENRES)) if tagged else no_columns(VIDEOS)
    lists = ones_at(
        *zip(*(pair for pair in picks(VIDEOS, 10, 1) if pair[0] != pair[1]), strict=True), (VIDEOS, VIDEOS)
    )
    watches = ones_at(*zip(*picks(VIEWERS, 12, 2), strict=True), (VIEWERS, VIDEOS))
    return Task(
        Content(looks(GENRE, signal), tags, no_columns(VIDEOS)), lists, np.ones(VIDEOS, bool), watches
    )


def write_table(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def write_videos(folder, genres, signal=2, tagged=False):
    """`genres` maps each video's id to its genre. With no `signal` there are no features."""
    write_table(folder / "videos.csv", ["video_id"], *([video] for video in genres))
    if signal is not None:
        np.savez(folder / "features.npz", ids=list(genres), features=looks(list(genres.values()), signal))
    if tagged:
        write_table(
            folder / "tags.csv", ["video_id", "tag"], *([video, f"genre {n}"] for video, n in genres.items())
        )
    return folder


def write_genres(folder, **options):
    write_videos(folder, {f"v{video}": video % GENRES for video in range(VIDEOS)}, **options)
    watches = ([f"u{viewer}", f"v{video}"] for viewer, video in picks(VIEWERS, 12, 2))
    write_table(folder / "records.csv", ["user_id", "video_id"], *watches)
    profiles = ([f"u{viewer}", f"club {viewer % GENRES}", 20 + viewer] for viewer in range(VIEWERS))
    write_table(folder / "viewers.csv", ["user_id", "club", "age"], *profiles)
    return folder


def import_folder(folder, name="films"):
    settings = {"text_encoder": "hashed"}
    return importing.import_into(name, sources.from_paths([folder]), Options(), settings=settings)[0]


def train_serving(campaign, kind="serving"):
    job = jobs.enqueue(campaign, kind)
    job_runner.work(campaign=campaign, kind=kind)
    job.refresh_from_db()
    assert job.state == "done", job.error
    return job.result


def genres_of(ids):
    return {int(name[1:]) % GENRES for name in ids}


def shorten_training(monkeypatch):
    smaller = {f"{module}.FEWEST_STEPS": 30 for module in ("triplet", "two_branch", "deep_lda")}
    for name, value in (smaller | {"deep_lda.HIDDEN": 32, "forest.TREES": 10}).items():
        monkeypatch.setattr(f"recommender.relevance.{name}", value)
