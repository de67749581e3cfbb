"""Label Studio's JSON: a task is a video, and the choices and texts of its annotations are tags."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from annotation.models.catalogue import is_address

UPLOAD_PREFIX = re.compile(r"^/data/upload/\d+/[0-9a-f]{8}-|^/data/local-files/\?d=")
TAG_KEYS = ("choices", "text", "taxonomy", "labels", "timelinelabels")


def is_task(value: dict[str, Any]) -> bool:
    return isinstance(value.get("data"), dict) and "video_id" not in value


def flatten(task: dict[str, Any]) -> dict[str, Any]:
    """A task as a row of a videos table."""
    row = dict(task["data"])
    address = str(row.pop("video", None) or row.pop("video_url", None) or "")
    if is_address(address):
        row["url"] = address
    if "video_id" not in row:
        row["video_id"] = PurePosixPath(unquote(UPLOAD_PREFIX.sub("", address).split("?")[0])).stem
    kept = [done for done in _objects(task.get("annotations")) if not done.get("was_cancelled")]
    results = [result for done in kept for result in _objects(done.get("result"))]
    row["tags"] = list(dict.fromkeys(tag for result in results for tag in _tags(result.get("value"))))
    return row


def _objects(values: object) -> list[dict[str, Any]]:
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []


def _tags(value: object) -> Iterator[str]:
    for key in TAG_KEYS:
        entries = value.get(key) if isinstance(value, dict) else None
        for entry in entries if isinstance(entries, list) else []:
            # A taxonomy gives the path to each chosen leaf.
            yield str(entry[-1] if isinstance(entry, list) and entry else entry)


def task(data: dict[str, Any], annotations: Iterable[tuple[Sequence[str], float | None]]) -> dict[str, Any]:
    """One task from a video's fields and each annotation's tags and seconds."""
    return {
        "data": data,
        "annotations": [
            {
                "result": [
                    {
                        "from_name": "tags",
                        "to_name": "video",
                        "type": "textarea",
                        "value": {"text": list(tags)},
                    }
                ],
                "lead_time": seconds,
            }
            for tags, seconds in annotations
        ],
    }
