"""Generates the demo's folder: clips, and viewers whose tastes follow what the clips show."""

import csv
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import numpy as np

from annotation.demo.clips import SPEEDS, Clip
from annotation.demo.scenery import SETTINGS
from annotation.demo.subjects import COLOURS, SUBJECTS

VIEWERS = 240
SHARE_SHOWN = 0.25
# For each kind of tag: how many a viewer likes, and what a match adds to the log-odds of a watch.
# The subject counts most, and it is what the stylistic features cannot see.
TASTES = ((SUBJECTS, 3, 4.0), (COLOURS, 2, 1.6), (SETTINGS, 2, 1.0), (SPEEDS, 1, 0.8))
BASE_LOG_ODDS = -3.2
AGES = ("under 25", "25 to 39", "40 to 59", "60 and over")
DEVICES = ("phone", "tablet", "laptop", "television")
OPENINGS = ("Another", "One more", "The first", "The last", "A little", "An unlikely", "The usual", "A fine")
KINDS = ("Monday", "weekend", "holiday", "birthday", "secret", "surprise", "family", "forgotten")
EVENTS = ("outing", "errand", "adventure", "detour", "visit", "story", "escape", "rehearsal")


def generate(
    folder: Path, videos: int = 300, seed: int = 0, on_progress: Callable[[int, int], None] = lambda *_: None
) -> dict[str, list[str]]:
    """Write the folder, keeping the clips that it already holds, and return each video's true tags.

    `on_progress` is given the number of clips done and their total.
    """
    random = Random(seed)
    clips = {f"clip-{number:04}": Clip.draw(random) for number in range(1, videos + 1)}
    (folder / "clips").mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        paths = (folder / "clips" / f"{video_id}.mp4" for video_id in clips)
        for done, _ in enumerate(pool.map(_render_once, clips.values(), paths), 1):
            on_progress(done, videos)

    titles = (" ".join(map(random.choice, (OPENINGS, KINDS, EVENTS))) for _ in clips)
    rows = [(video_id, title, f"clips/{video_id}.mp4") for video_id, title in zip(clips, titles, strict=True)]
    _write(folder / "videos.csv", ("video_id", "title", "path"), rows)
    tags = {video_id: clip.tags for video_id, clip in clips.items()}
    _write_audience(folder, tags, np.random.default_rng(seed))
    return tags


def _render_once(clip: Clip, path: Path) -> None:
    if not path.exists():
        partial = path.with_suffix(".partial")
        clip.render(partial)
        partial.replace(path)


def _write_audience(folder: Path, tags: dict[str, list[str]], rng: np.random.Generator) -> None:
    video_ids = list(tags)
    shows = {tag: np.array([tag in own for own in tags.values()]) for kind, _, _ in TASTES for tag in kind}
    popularity = rng.lognormal(0, 1.1, len(video_ids))
    viewers, records = [], []
    for number in range(1, VIEWERS + 1):
        user_id = f"viewer-{number:03}"
        viewers.append((user_id, rng.choice(AGES), rng.choice(DEVICES)))
        log_odds = np.full(len(video_ids), BASE_LOG_ODDS + rng.normal(0, 0.4))
        for kind, liked, weight in TASTES:
            log_odds += weight * sum(shows[tag] for tag in rng.choice(list(kind), liked, replace=False))
        count = max(1, round(len(video_ids) * SHARE_SHOWN * rng.uniform(0.5, 1.5)))
        shown = np.sort(rng.choice(len(video_ids), count, replace=False, p=popularity / popularity.sum()))
        watched = rng.logistic(size=count) < log_odds[shown]
        records += [(user_id, video_ids[video], int(yes)) for video, yes in zip(shown, watched, strict=True)]
    _write(folder / "viewers.csv", ("user_id", "age", "device"), viewers)
    _write(folder / "records.csv", ("user_id", "video_id", "watched"), records)


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
