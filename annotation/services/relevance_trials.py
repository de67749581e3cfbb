"""The work of the `relevance` command, from its input files to its output file. It needs no database."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from annotation.errors import Invalid
from annotation.learning.relevance_trials import Bench, score
from annotation.tables.cbvrp import read_relevance, write_relevance
from annotation.tables.challenge import is_challenge, read_challenge
from annotation.tables.folder import read_folder

Figures = dict[str, float]


def score_file(predictions: Path, relevance: Path) -> tuple[Figures, int, int]:
    """The figures, how many lists they cover, and how many of those had no prediction and so scored 0."""
    predicted = read_relevance(predictions)
    lists = read_relevance(relevance)
    if not lists.keys() & predicted.keys():
        raise Invalid(f"{predictions.name} predicts nothing for any video with a list in {relevance.name}.")
    figures = score((relevant, predicted.get(query, [])) for query, relevant in lists.items())
    return figures, len(lists), len(lists.keys() - predicted.keys())


def run_trials(
    source: Path,
    splits: Sequence[str],
    methods: Sequence[str],
    *,
    views: str,
    with_records: bool = True,
    features: Path | None = None,
    seed: int = 0,
    out: Path | None = None,
) -> Iterator[tuple[str, Figures]]:
    """Each method's figures, as means over the splits; none where the test videos have no lists."""
    if not source.is_dir():
        raise Invalid(f"There is no folder {source}.")
    if out and len(splits) * len(methods) > 1:
        raise Invalid("--out holds one run: give one method and one split.")
    if out and (out.is_dir() or not out.resolve().parent.is_dir()):
        raise Invalid(f"--out must name a file in a folder that exists, not {out}.")
    if is_challenge(source):
        benches = [_challenge_part(source, split) for split in splits]
    else:
        benches = _folder_splits(source, splits, views, with_records, features)

    for method in methods:
        runs = []
        for bench, is_test in benches:
            predictions, figures = bench.run(method, is_test, seed)
            runs += [figures] if figures else []
            if out:
                _write(out, predictions)
        yield method, {name: float(np.mean([run[name] for run in runs])) for name in next(iter(runs), {})}


def _challenge_part(source: Path, split: str) -> tuple[Bench, np.ndarray]:
    if split not in ("0", "val", "test"):
        raise Invalid(f"The challenge's folder has the splits val (or 0) and test, not {split}.")
    challenge = read_challenge(source, "test" if split == "test" else "val")
    return Bench.of_challenge(challenge), challenge.is_test


def _folder_splits(
    source: Path, splits: Sequence[str], views: str, with_records: bool, features: Path | None
) -> list[tuple[Bench, np.ndarray]]:
    if named := [split for split in splits if not split.isdecimal()]:
        raise Invalid(f"--split takes a number for this folder, not “{named[0]}”.")
    folder = read_folder(source, features)
    if views == "visual" and not folder.has_features.any():
        raise Invalid(f"--views visual needs visual features, and {source} has none.")
    bench = Bench.of_folder(folder, views, with_records=with_records)
    return [
        (bench, folder.split(split) == "test" if folder.splits else bench.drawn_test_videos(split))
        for split in map(int, splits)
    ]


def _write(out: Path, predictions: dict[str, list[str]]) -> None:
    try:
        write_relevance(out, predictions)
    except OSError as error:
        raise Invalid(f"{out} cannot be written: {error.strerror}.") from error
