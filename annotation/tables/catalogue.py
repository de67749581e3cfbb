"""The videos of an import: what its tables say about them, and which video each media file is."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from os.path import normpath
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotation.models.catalogue import MAX_ID_LENGTH, is_address
from annotation.tables.cells import Cells
from annotation.tables.contents import VIDEO_FIELDS, Contents
from annotation.tables.problems import quoted
from annotation.tables.reader import InputFile

MAX_LENGTHS = {"title": 1_000, "description": 100_000}
MAX_SOURCE_LENGTH = 2_000
MAX_SECONDS = 10_000_000
LEAST_COST, GREATEST_COST = 0.0001, 1e9

Locate = Callable[[InputFile, str], str | None]
"""The source that a table's `path` cell stands for, or None if it may not be used."""


def beside_table(table: InputFile, path: str) -> str:
    return normpath(table.path.parent / path.replace("\\", "/"))


def video_rows(cells: Cells, videos: np.ndarray, locate: Callable[[str], str | None]) -> pa.Table:
    """The block as `VIDEO_FIELDS`, with each row's number in the file."""
    at = cells.layout.fields
    columns = {"video": videos, "row": cells.block.numbers}
    for name, limit in MAX_LENGTHS.items():
        if name in at:
            columns[name] = _empty_as_null(cells.limited(at[name], limit))
    if "duration" in at:
        seconds = cells.seconds(at["duration"])
        outside = (seconds < 0) | (seconds > MAX_SECONDS)
        cells.refuse(outside, at["duration"], f"is not a length from 0 to {MAX_SECONDS:,} seconds")
        columns["duration"] = pa.array(seconds, mask=~(seconds > 0))
    if "cost" in at:
        cost = cells.numbers(at["cost"])
        outside = (cost < LEAST_COST) | (cost > GREATEST_COST)
        cells.refuse(outside, at["cost"], f"is not a cost from {LEAST_COST} to {GREATEST_COST:,.0f}")
        columns["cost"] = pa.array(cost, from_pandas=True)
    sources = []
    if "path" in at:
        sources.append(_sources(cells, at["path"], locate, "is not among the videos sent with this table"))
    if "url" in at:
        sources.append(_sources(cells, at["url"], lambda cell: None, "is not an http or https address"))
    if sources:
        columns["source"] = pc.coalesce(*sources)
    columns |= {name: pa.nulls(len(cells)) for name in VIDEO_FIELDS.names if name not in columns}
    schema = VIDEO_FIELDS.append(pa.field("row", pa.int64()))
    return pa.table(columns).select(schema.names).cast(schema).filter(cells.good)


def _sources(cells: Cells, at: int, locate: Callable[[str], str | None], complaint: str) -> pa.Array:
    given = cells.limited(at, MAX_SOURCE_LENGTH).to_pylist()
    sources = [cell if not cell or is_address(cell) else locate(cell) for cell in given]
    cells.refuse(np.array([source is None for source in sources]), at, complaint)
    return _empty_as_null(pa.array(sources, pa.string()))


def _empty_as_null(text: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(text, ""), None, text)


def add_table(contents: Contents, rows: pa.Table, name: str) -> None:
    """A video may be listed twice in one file, but not with two different values."""
    numbers = rows["video"].to_numpy()
    repeated = rows.filter(np.bincount(numbers)[numbers] > 1)
    for column in VIDEO_FIELDS.names[1:] if len(repeated) else ():
        counts = repeated.group_by("video", use_threads=False).aggregate([(column, "count_distinct")])
        if clashing := counts.filter(pc.field(f"{column}_count_distinct") > 1)["video"].to_pylist():
            where = repeated.filter(pc.field("video") == clashing[0])["row"].to_pylist()[:5]
            contents.problems.add(
                f"{name}, rows {', '.join(map(str, where))}, column {column}: video "
                f"{quoted(contents.video_ids.names()[clashing[0]])} is listed with different values.",
                similar=len(clashing) - 1,
            )
            break
    _describe(contents, rows.drop_columns("row"))


def add_media(contents: Contents, sources: Mapping[str, str]) -> None:
    claimed = set(contents.videos["source"].drop_null().to_pylist())
    unclaimed = {name: source for name, source in sources.items() if source not in claimed}
    rows = []
    for video_id, source in _match_files(unclaimed, contents.video_ids.numbers).items():
        if len(video_id) > MAX_ID_LENGTH:
            contents.problems.add(
                f"{video_id}: this path is too long to be a video's id ({MAX_ID_LENGTH} at most)."
            )
        rows.append({"video": contents.video_ids.add(video_id), "source": source})
    _describe(contents, pa.Table.from_pylist(rows, VIDEO_FIELDS))


def _match_files(sources: Mapping[str, str], known: Collection[str]) -> dict[str, str]:
    """From each file's name and source, the source of each video id.

    A file's id is its relative path less the extension, unless a known video has its bare name.
    Files that would share an id keep their extensions.
    """
    paths = {PurePosixPath(name): source for name, source in sources.items()}
    full = Counter(path.with_suffix("") for path in paths)
    bare = Counter(path.stem for path in paths)
    matched = {}
    for path, source in paths.items():
        usual = str(path.with_suffix("") if full[path.with_suffix("")] == 1 else path).strip()
        choices = [usual, str(path), *([path.name, path.stem] if bare[path.stem] == 1 else [])]
        matched[next((choice for choice in choices if choice in known), usual or str(path))] = source
    return matched


def _describe(contents: Contents, rows: pa.Table) -> None:
    """Where two files speak of one field of a video, the later wins."""
    rows = pa.concat_tables([contents.videos, rows])
    if len(rows) and np.bincount(rows["video"].to_numpy()).max() > 1:
        names = VIDEO_FIELDS.names[1:]
        rows = rows.group_by("video", use_threads=False).aggregate([(name, "last") for name in names])
        rows = rows.select(["video", *(f"{name}_last" for name in names)]).rename_columns(VIDEO_FIELDS.names)
    contents.videos = rows
