"""The CBVRP challenge's folder, as its organisers gave it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from annotation.tables.cbvrp import read_relevance, read_rows
from annotation.tables.problems import TableError

VIDEO_LEVEL = "c3d-pool5"
FRAME_LEVEL = "inception-pool3"


@dataclass(frozen=True)
class FeatureFiles(Sequence[Any]):
    """For each video, rows x width, read when asked for; one row of zeros if it has no file."""

    paths: list[Path]
    width: int

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, video: Any) -> Any:
        path = self.paths[video]
        rows = _read_features(path) if path.exists() else np.zeros((1, self.width), np.float32)
        if rows.shape[1] != self.width:
            raise TableError(f"{path}: the features are {rows.shape[1]} wide, but others are {self.width}.")
        return rows


@dataclass(frozen=True)
class Challenge:
    video_ids: list[str]
    features: np.ndarray
    """Video-level; pooled frames stand in where the folder has none."""
    frames: FeatureFiles | None
    relevance: dict[str, list[str]]
    is_test: np.ndarray


def is_challenge(folder: Path) -> bool:
    return (folder / "feature").is_dir() and (folder / "split").is_dir()


def read_challenge(folder: Path, part: str) -> Challenge:
    """`part` is "val" or "test". As in the challenge, the test videos do not exist for "val"."""
    held = _read_ids(folder / "split" / f"{part}.csv")
    later = folder / "split" / "test.csv"
    absent = set(_read_ids(later)) if part == "val" and later.exists() else set()
    relevance = read_relevance(folder / "relevance_train.csv")
    for name in dict.fromkeys(("val", part)):
        if (path := folder / f"relevance_{name}.csv").exists():
            relevance |= read_relevance(path)

    stored = {path.name for path in (folder / "feature").iterdir() if path.is_dir()}
    if missing := [video for video in held if video not in stored]:
        raise TableError(f"split/{part}.csv names “{missing[0]}”, but there is no feature/{missing[0]}/.")
    listed = {video for query, relevant in relevance.items() for video in (query, *relevant)}
    ids = sorted(((stored - absent) | listed | set(held)), key=lambda video: (len(video), video))
    pooled, frames = (_files(folder, ids, kind) for kind in (VIDEO_LEVEL, FRAME_LEVEL))
    if (source := pooled or frames) is None:
        raise TableError(f"{folder / 'feature'} holds no <id>/<id>-{VIDEO_LEVEL}.npy or -{FRAME_LEVEL}.npy.")
    features = np.stack([rows.mean(axis=0) for rows in source])
    return Challenge(ids, features, frames, relevance, np.isin(ids, held) | np.isin(ids, list(absent)))


def _read_ids(path: Path) -> list[str]:
    return [cell for _, cells in read_rows(path) for cell in cells if cell]


def _files(folder: Path, ids: list[str], kind: str) -> FeatureFiles | None:
    paths = [folder / "feature" / Path(video).name / f"{Path(video).name}-{kind}.npy" for video in ids]
    first = next((path for path in paths if path.exists()), None)
    return FeatureFiles(paths, _read_features(first).shape[1]) if first else None


def _read_features(path: Path) -> np.ndarray:
    try:
        rows = np.atleast_2d(np.squeeze(np.load(path))).astype(np.float32)
    except (OSError, ValueError, EOFError) as error:
        raise TableError(f"{path}: not an array of numbers ({error}).") from error
    if rows.ndim != 2 or not rows.size or not np.isfinite(rows).all():
        raise TableError(f"{path}: the features must be a vector or rows of vectors, with no NaN.")
    return rows
