"""Relevance lists in the format of the CBVRP challenge: a video's id, then the ids relevant to it, best first."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path

from annotation.errors import Invalid


def read_relevance(path: Path) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        for number, row in enumerate(csv.reader(file), 1):
            query, *relevant = [cell.strip() for cell in row] or [""]
            relevant = list(filter(None, relevant))
            if not query and relevant:
                raise Invalid(f"{path.name}, row {number}: the first cell must hold a video's id.")
            if query and lists.setdefault(query, relevant) != relevant:
                raise Invalid(f"{path.name}, row {number}: video {query!r} already has another list.")
    return lists


def write_relevance(path: Path, lists: Mapping[str, Iterable[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([query, *ids] for query, ids in lists.items())
