"""An import's rows in temporary tables, from which a few statements count or merge them.

Rows refer to each other by `number`, their place in the import; `id` is the stored row's, once there is one.
"""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, repeat
from typing import Any

import numpy as np
import pyarrow as pa
from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from annotation import bulk
from annotation.models.catalogue import Video
from annotation.models.money import MONEY_PLACES
from annotation.models.tags import VideoTag, tag_key, tag_name
from annotation.tables.contents import Contents, Index, Pairs

ROWS_AT_ONCE = 50_000
KEY = {"number": "integer PRIMARY KEY", "id": "bigint"}


def run(statement: str, **values: Any) -> int:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return int(cursor.rowcount)


def count(rows: str, **values: Any) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT COUNT(*) FROM {rows}", values)
        return int(cursor.fetchone()[0])


@contextmanager
def staged(contents: Contents, campaign_id: int) -> Iterator[None]:
    keys = Index()
    names: dict[int, str] = {}
    # Spellings of one tag become one number, and the first spelling is its name.
    numbers = np.array([keys.add(tag_key(name)) for name in contents.tag_names.numbers], np.int32)
    for number, name in zip(numbers.tolist(), contents.tag_names.numbers, strict=True):
        names.setdefault(number, tag_name(name))
    blank = keys.numbers.get("", -1)
    tables: dict[str, tuple[dict[str, str], Any]] = {
        "import_videos": (
            KEY
            | {"external_id": "text", "frequency": "integer", "title": "text", "description": "text"}
            | {"duration": "double precision", "cost": f"decimal(15, {MONEY_PLACES})", "source": "text"},
            _video_rows(contents),
        ),
        "import_viewers": (
            KEY
            | {"external_id": "text", "profile": "jsonb" if connection.vendor == "postgresql" else "text"},
            _viewer_rows(contents),
        ),
        "import_records": (
            {"viewer": "integer", "video": "integer", "watched": "boolean"},
            _rows(*contents.records.arrays()),
        ),
        "import_tags": (
            KEY | {"key": "text", "name": "text"},
            ((number, None, key, names[number]) for key, number in keys.numbers.items() if key),
        ),
        "import_video_tags": (
            {"video": "integer", "tag": "integer", "source": "text"},
            chain(
                _tag_rows(contents.tags, numbers, blank, VideoTag.Source.IMPORTED.value),
                _tag_rows(contents.hints, numbers, blank, VideoTag.Source.HINT.value),
            ),
        ),
    }
    with ExitStack() as stack:
        for table, (columns, rows) in tables.items():
            stack.enter_context(bulk.staged_rows(table, columns, rows))
        link(campaign_id)
        yield


def link(campaign_id: int) -> None:
    """Give staged rows the ids of the stored rows that they stand for."""
    for staging, table, name, target in (
        ("import_videos", "annotation_video", "external_id", "id"),
        ("import_viewers", "annotation_viewer", "external_id", "id"),
        ("import_tags", "annotation_tag", "key", "COALESCE(alias_of_id, id)"),
    ):
        run(
            f"UPDATE {staging} SET id = (SELECT {target} FROM {table} stored"
            f" WHERE stored.campaign_id = %(campaign)s AND stored.{name} = {staging}.{name})"
            " WHERE id IS NULL",
            campaign=campaign_id,
        )


def stored_videos() -> QuerySet[Video]:
    return Video.objects.filter(pk__in=RawSQL("SELECT id FROM import_videos", ()))


def stored_video_ids(size: int) -> np.ndarray:
    """By number, the id of each staged video; 0 for one that is not stored."""
    ids = np.zeros(size, np.int64)
    with connection.cursor() as cursor:
        cursor.execute("SELECT number, id FROM import_videos WHERE id IS NOT NULL")
        while rows := cursor.fetchmany(ROWS_AT_ONCE):
            pairs = np.array(rows)
            ids[pairs[:, 0]] = pairs[:, 1]
    return ids


def _rows(*columns: np.ndarray) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(columns[0]), ROWS_AT_ONCE):
        yield from zip(*(column[start : start + ROWS_AT_ONCE].tolist() for column in columns), strict=True)


def _video_rows(contents: Contents) -> Iterator[tuple[Any, ...]]:
    """Only the videos that the import mentions: the index also holds the rest of the campaign's."""
    names = contents.video_ids.names()
    frequency = np.bincount(contents.records.arrays()[1], minlength=len(names))
    mentioned = (frequency > 0) | (np.arange(len(names)) >= contents.video_ids.known)
    described = np.full(len(names), -1)
    described[contents.videos["video"].to_numpy()] = np.arange(len(contents.videos))
    mentioned |= described >= 0
    for pairs in (contents.tags, contents.hints):
        mentioned[pairs.arrays()[0]] = True
    if contents.features:
        mentioned[contents.features.videos[contents.features.videos >= 0]] = True
    for query, relevant in contents.relevance.items():
        mentioned[[contents.video_ids.numbers[name] for name in (query, *relevant)]] = True
    wanted = np.flatnonzero(mentioned)
    details = contents.videos.drop_columns("video").combine_chunks()
    for start in range(0, len(wanted), ROWS_AT_ONCE):
        numbers = wanted[start : start + ROWS_AT_ONCE]
        block = details.take(pa.array(described[numbers], mask=described[numbers] < 0)).to_pydict()
        block["cost"] = [cost and round(cost, MONEY_PLACES) for cost in block["cost"]]
        listed = numbers.tolist()
        external_ids = [names[number] for number in listed]
        yield from zip(listed, repeat(None), external_ids, frequency[numbers].tolist(), *block.values())


def _viewer_rows(contents: Contents) -> Iterator[tuple[Any, ...]]:
    for name, number in contents.viewer_ids.numbers.items():
        profile = contents.profiles.get(number)
        yield number, None, name, json.dumps(profile, sort_keys=True) if profile else None


def _tag_rows(pairs: Pairs, numbers: np.ndarray, blank: int, source: str) -> Iterator[tuple[Any, ...]]:
    videos, tags, _ = pairs.arrays()
    if (numbers != np.arange(len(numbers))).any() or blank >= 0:
        merged, tags = Pairs(), numbers[tags]
        merged.add(videos[tags != blank], tags[tags != blank])
        videos, tags, _ = merged.arrays()
    for video, tag in _rows(videos, tags):
        yield video, tag, source
