"""A folder of tables as arrays, for the commands that work without a database."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotation.tables.contents import SPLIT_PARTS, Contents
from annotation.tables.features import read_vectors
from annotation.tables.gather import Gatherer
from annotation.tables.options import Options
from annotation.tables.problems import TableError
from annotation.tables.survey import find_files


class RecordArrays(NamedTuple):
    viewer: np.ndarray
    video: np.ndarray
    watched: np.ndarray


@dataclass(frozen=True)
class Folder:
    """Lists and arrays by row: videos in the order of the videos table, viewers as they are first met."""

    path: Path
    video_ids: list[str]
    titles: list[str]
    descriptions: list[str]
    durations: np.ndarray
    """Seconds; NaN where unknown, as in `costs`."""
    costs: np.ndarray
    tags: list[list[str]]
    features: np.ndarray
    """videos x width: zeros where `has_features` is false, and no columns if the folder has none."""
    has_features: np.ndarray
    viewer_ids: list[str]
    profiles: list[dict[str, str]]
    records: RecordArrays
    splits: dict[int, np.ndarray]
    relevance: dict[str, list[str]]

    def split(self, number: int) -> np.ndarray:
        """For each video: "test", "initial" or "pool"."""
        if number not in self.splits:
            have = ", ".join(f"split{known}" for known in sorted(self.splits)) or "none"
            raise TableError(f"{self.path}: splits.csv has no column split{number} (splits found: {have}).")
        return self.splits[number]


def read_folder(path: Path, features: Path | None = None) -> Folder:
    contents = Gatherer().read(find_files([path, features] if features else [path]))
    contents.problems.raise_if_any()
    count = len(contents.video_ids)
    described = contents.videos["video"].to_numpy()

    def column(name: str, empty: object) -> np.ndarray:
        values = np.full(count, empty, object if empty == "" else float)
        values[described] = contents.videos[name].fill_null(empty).to_numpy()
        return values

    tags: list[list[str]] = [[] for _ in range(count)]
    names = contents.tag_names.names()
    videos, tag_numbers, _ = contents.tags.arrays()
    for video, tag in zip(videos.tolist(), tag_numbers.tolist(), strict=True):
        tags[video].append(names[tag])
    matrix, has_features = _feature_matrix(contents)
    return Folder(
        path=path,
        video_ids=contents.video_ids.names(),
        titles=column("title", "").tolist(),
        descriptions=column("description", "").tolist(),
        durations=column("duration", np.nan),
        costs=column("cost", np.nan),
        tags=tags,
        features=matrix,
        has_features=has_features,
        viewer_ids=contents.viewer_ids.names(),
        profiles=[contents.profiles.get(viewer, {}) for viewer in range(len(contents.viewer_ids))],
        records=RecordArrays(*contents.records.arrays()),
        splits={number: _split(blocks, count) for number, blocks in contents.splits.items()},
        relevance=contents.relevance,
    )


def _split(blocks: list[tuple[np.ndarray, np.ndarray]], count: int) -> np.ndarray:
    """A video that the file leaves out is in the pool."""
    places = np.zeros(count, np.int8)
    for videos, parts in blocks:
        places[videos] = parts
    return np.array(SPLIT_PARTS)[places]


def _feature_matrix(contents: Contents) -> tuple[np.ndarray, np.ndarray]:
    rows = contents.features
    matrix = np.zeros((len(contents.video_ids), rows.width if rows else 0), np.float32)
    present = np.zeros(len(matrix), bool)
    if rows:
        present[rows.videos] = True
        done = 0
        for _, vectors in read_vectors(rows.file, Options()):
            matrix[rows.videos[done : done + len(vectors)]] = vectors
            done += len(vectors)
    return matrix, present
