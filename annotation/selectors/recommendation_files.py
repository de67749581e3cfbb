"""Recommendations in bulk: the same answers as single requests give, as the rows of a file."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from annotation.learning.serving_scores import Ranking, Scorer
from annotation.models.campaigns import Campaign
from annotation.selectors.recommendations import Served, watches
from annotation.tables.writers import FORMATS

# The name of each file, and of its first two columns.
KINDS = {
    "recommendations": ("user_id", "video_id"),
    "new-viewer": ("user_id", "video_id"),
    "similar": ("video_id", "similar_video_id"),
    "likely-viewers": ("video_id", "user_id"),
}
FILE_FORMATS = {name: content_type for name, (_, content_type) in FORMATS.items()}
# Subjects searched together share each pass over the candidates.
MOST_SUBJECTS_AT_ONCE, ROWS_AT_ONCE = 4000, 200_000


def bulk_file(campaign: Campaign, kind: str, file_format: str, limit: int) -> Iterator[bytes]:
    """Refuses at once, before any of the file is made."""
    served = Served.of(campaign, whole=True)
    if kind != "similar":
        served.require_watches()
    names = dict.fromkeys(KINDS[kind], pa.string())
    schema = pa.schema(names | {"rank": pa.int32(), "score": pa.float64(), "model_version": pa.int32()})
    return FORMATS[file_format][0](schema, _rows(campaign, served, kind, limit))


def _rows(campaign: Campaign, served: Served, kind: str, limit: int) -> Iterator[tuple[Any, ...]]:
    videos = dict(campaign.videos.filter(exclusion="").order_by("pk").values_list("pk", "external_id"))
    names = dict(campaign.viewers.values_list("pk", "external_id")) if kind == "likely-viewers" else videos
    for subject, ranking in _rankings(campaign, served.scorer, kind, limit, videos, names):
        for rank, (key, score) in enumerate(ranking, 1):
            yield subject, names[key], rank, score, served.version


def _rankings(
    campaign: Campaign, scorer: Scorer, kind: str, limit: int, videos: dict[int, str], listed: dict[int, str]
) -> Iterator[tuple[str, Ranking]]:
    at_once = min(MOST_SUBJECTS_AT_ONCE, ROWS_AT_ONCE // limit + 1)
    among = scorer.these_viewers(listed) if kind == "likely-viewers" else scorer.these_videos(listed)
    if kind == "new-viewer":
        yield "", scorer.for_viewers([([], {})], limit, among)[0]
    elif kind == "recommendations":
        viewers = iter(campaign.viewers.order_by("pk").values_list("pk", "external_id", "profile"))
        while some := list(islice(viewers, at_once)):
            watched = _watches_by("viewer", "video", [key for key, _, _ in some])
            histories = [(watched[key], profile or {}) for key, _, profile in some]
            rankings = scorer.for_viewers(histories, limit, among)
            yield from zip((user_id for _, user_id, _ in some), rankings, strict=True)
    else:
        described = iter(scorer.described(videos))
        while keys := list(islice(described, at_once)):
            if kind == "similar":
                rankings = scorer.similar(keys, limit, among)
            else:
                rankings = scorer.likely_viewers(_watches_by("video", "viewer", keys), limit, among)
            yield from zip(map(videos.__getitem__, keys), rankings, strict=True)


def _watches_by(subject: str, other: str, keys: list[int]) -> dict[int, list[int]]:
    grouped: dict[int, list[int]] = {key: [] for key in keys}
    for key, value in watches().filter(**{f"{subject}__in": keys}).values_list(subject, other):
        grouped[key].append(value)
    return grouped
