"""Generated catalogues with planted tastes, of any size, for tests and benchmarks.

Each video has a hidden vector. Its tags, title and visual view are noisy signs of that vector, and a
viewer is the likelier to watch it the better it agrees with their own.
"""

import csv
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from recommender.dataset import Floats, Indices, Records

TASTES = 12
TOPICS = 40
TITLE_WORDS = 400
PROFILE_VALUES = {"age": 6, "region": 8}
CHUNK = 4096


@dataclass(frozen=True)
class Shape:
    """What to generate. The defaults are the size of the MVAL paper's larger data set."""

    videos: int = 69_790
    viewers: int = 6_680
    records: int = 243_219
    visual_width: int = 2_048
    tags: int = 2_000
    tags_per_video: int = 10
    watch_rate: float = 0.5
    visual_signal: float = 0.3
    """The share of the hidden vector's variance that the visual view shows; 0 makes it pure noise."""

    def scaled(self, factor: float) -> Self:
        videos, viewers, records = (round(n * factor) for n in (self.videos, self.viewers, self.records))
        return replace(self, videos=videos, viewers=viewers, records=records)


@dataclass(frozen=True)
class World:
    shape: Shape
    seed: int
    records: Records
    tags: csr_array
    """videos x tags: every video's true tags."""
    title_words: Indices
    """videos x 3 word numbers."""
    durations: Indices
    profiles: dict[str, Indices]
    """For each profile field, each viewer's value."""
    looks: Floats
    """videos x tastes: what can be seen of each hidden vector."""

    def visual_chunks(self) -> Iterator[Floats]:
        """The visual view, some thousands of rows at a time, and the same on every call."""
        rng = np.random.default_rng([self.seed, 1])
        width = self.shape.visual_width
        # Most of what an encoder sees has nothing to do with taste.
        mixing = rng.standard_normal((4 * TASTES, width), dtype=np.float32) / np.float32(np.sqrt(4 * TASTES))
        for start in range(0, len(self.looks), CHUNK):
            looks = self.looks[start : start + CHUNK]
            scenery = rng.standard_normal((len(looks), 3 * TASTES), dtype=np.float32)
            yield np.hstack([looks, scenery]) @ mixing + rng.random((len(looks), width), dtype=np.float32)

    def visual(self) -> Floats:
        return np.concatenate(list(self.visual_chunks()))


def generate(shape: Shape, seed: int = 0) -> World:
    rng = np.random.default_rng([seed, 0])
    hidden = rng.standard_normal((shape.videos, TASTES), dtype=np.float32)
    noise = rng.standard_normal(hidden.shape, dtype=np.float32)
    profiles: dict[str, Indices] = {
        field: rng.integers(count, size=shape.viewers) for field, count in PROFILE_VALUES.items()
    }
    tastes = rng.standard_normal((shape.viewers, TASTES))
    for field, values in profiles.items():
        tastes += 0.5 * rng.standard_normal((PROFILE_VALUES[field], TASTES))[values]
    tag_numbers = _words(hidden, shape.tags, shape.tags_per_video, 1.5, rng)
    rows = np.repeat(np.arange(shape.videos), shape.tags_per_video)
    tags = csr_array(
        (np.ones(len(rows), np.float32), (rows, tag_numbers.ravel())), (shape.videos, shape.tags)
    )
    tags.data[:] = 1
    return World(
        shape=shape,
        seed=seed,
        records=_records(shape, hidden, tastes, rng),
        tags=tags,
        title_words=_words(hidden, TITLE_WORDS, 3, 0.7, rng),
        durations=np.exp(rng.uniform(np.log(10), np.log(1000), shape.videos)).round().astype(int),
        profiles=profiles,
        looks=shape.visual_signal**0.5 * hidden + (1 - shape.visual_signal) ** 0.5 * noise,
    )


def _words(hidden: Floats, vocabulary: int, each: int, sharpness: float, rng: np.random.Generator) -> Indices:
    """Words from the topics that suit each video, with a few common and many rare within a topic."""
    topics = min(TOPICS, vocabulary)
    directions = rng.standard_normal((TASTES, topics), dtype=np.float32) * np.float32(sharpness / TASTES**0.5)
    cumulative = softmax(hidden @ directions, axis=1).cumsum(axis=1)[:, :-1]
    topic = np.stack([(cumulative < rng.random((len(hidden), 1))).sum(axis=1) for _ in range(each)], axis=1)
    zipf = 1 / np.arange(1, vocabulary // topics + 1)
    return rng.choice(len(zipf), size=topic.shape, p=zipf / zipf.sum()) * topics + topic


def _records(shape: Shape, hidden: Floats, tastes: NDArray[np.float64], rng: np.random.Generator) -> Records:
    if shape.records > shape.videos * shape.viewers / 2:
        raise ValueError("At most half of all (viewer, video) pairs can have a record.")
    popularity = softmax(1.5 * rng.standard_normal(shape.videos))
    activity = softmax(0.8 * rng.standard_normal(shape.viewers))
    pairs = np.empty(0, np.int64)
    while len(pairs) < shape.records:
        viewer = rng.choice(shape.viewers, size=shape.records, p=activity)
        video = rng.choice(shape.videos, size=shape.records, p=popularity)
        pairs = np.union1d(pairs, viewer * shape.videos + video)
    viewer, video = np.divmod(rng.permutation(pairs)[: shape.records], shape.videos)

    weights = 1 / np.sqrt(np.arange(1, TASTES + 1))
    logits = 1.6 * np.einsum("rk,rk->r", tastes[viewer], (hidden * weights / np.linalg.norm(weights))[video])
    logits += 0.5 * rng.standard_normal(shape.viewers)[viewer]
    logits += 0.3 * (hidden[:, 0] + rng.standard_normal(shape.videos))[video]
    shift = brentq(lambda value: expit(logits + value).mean() - shape.watch_rate, -50, 50)
    return Records(viewer, video, rng.random(shape.records) < expit(logits + shift))


def write_folder(world: World, folder: Path, splits: int = 5) -> None:
    """Write the folder format that `import_data` and `simulate` read, with every video's true tags."""
    folder.mkdir(parents=True, exist_ok=True)
    ids = np.array([f"v{number}" for number in range(world.shape.videos)])
    users = np.array([f"u{number}" for number in range(world.shape.viewers)])
    titles = [" ".join(f"word{word}" for word in words) for words in world.title_words.tolist()]
    records, tags = world.records, world.tags.tocoo()
    write_table(folder / "videos.csv", video_id=ids, title=titles, duration=world.durations)
    write_table(
        folder / "records.csv",
        user_id=users[records.viewer],
        video_id=ids[records.video],
        watched=records.watched.astype(int),
    )
    write_table(folder / "tags.csv", video_id=ids[tags.row], tag=(f"tag{tag}" for tag in tags.col))
    profiles = {field: [f"{field}{value}" for value in values] for field, values in world.profiles.items()}
    write_table(folder / "viewers.csv", user_id=users, **profiles)
    roles = {f"split{split}": _roles(len(ids), [world.seed, 2, split]) for split in range(splits)}
    write_table(folder / "splits.csv", video_id=ids, **roles)
    if world.shape.visual_width:
        _write_features(world, ids, folder / "features.npz")


def _roles(videos: int, seed: list[int]) -> NDArray[np.str_]:
    test, initial = round(0.3 * videos), min(100, videos // 10)
    roles = np.repeat(["test", "initial", "pool"], [test, initial, videos - test - initial])
    return np.random.default_rng(seed).permutation(roles)


def write_table(path: Path, **columns: Iterable[object]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def _write_features(world: World, ids: NDArray[np.str_], path: Path) -> None:
    """An ordinary .npz, streamed, since the features may be larger than memory."""
    header = {"descr": "<f2", "fortran_order": False, "shape": (len(ids), world.shape.visual_width)}
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open("ids.npy", "w") as member:
            np.lib.format.write_array(member, ids)
        with archive.open("features.npy", "w", force_zip64=True) as member:
            np.lib.format.write_array_header_1_0(member, header)
            for chunk in world.visual_chunks():
                member.write(chunk.astype("<f2").tobytes())
