"""Recommendations, as the API and the analyst's page give them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import QuerySet

from annotation.errors import Conflict, Missing
from annotation.learning.serving_cache import current_index
from annotation.learning.serving_scores import Ranking, Scorer
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Record, Video, Viewer
from annotation.models.jobs import Job
from annotation.models.relevance import ServingModel

USUAL_LIMIT = 20
MOST_RESULTS = 1_000
KEYS_IN_QUERY = 5_000

Ranker = Callable[..., list[Ranking]]
"""Gives one subject's ranking, of the length asked for."""


@dataclass(frozen=True)
class Answer:
    model_version: int
    results: list[tuple[int, str, float]]
    """The primary key, id and score of each video or viewer, best first."""


@dataclass(frozen=True)
class Served:
    """The campaign's newest model."""

    version: int
    has_watches: bool
    scorer: Scorer

    @classmethod
    def of(cls, campaign: Campaign, *, whole: bool = False) -> "Served":
        model = newest_model(campaign)
        return cls(model.version, model.watches > 0, Scorer(current_index(campaign, model.file, whole=whole)))

    def require_watches(self) -> None:
        if not self.has_watches:
            raise Conflict(
                f"Model {self.version} has seen no watches, so it knows no tastes. Import records of who "
                "watched what; the model follows by itself.",
                code="no_watches",
            )

    def require_described(self, video: Video) -> None:
        if not self.scorer.described([video.pk]):
            raise Conflict(
                f"Model {self.version} knows nothing of the video “{video.external_id}” yet. "
                "It needs visual features, tags, a title or watches.",
                code="video_not_ready",
            )


def newest_model(campaign: Campaign) -> ServingModel:
    if model := campaign.serving_models.order_by("version").last():
        return model
    raise Conflict(_why_no_model(campaign), code="no_model")


def _why_no_model(campaign: Campaign) -> str:
    if not campaign.video_count:
        return "There is no model yet, as the campaign has no videos. Import videos and records first."
    last = campaign.jobs.filter(kind="serving").order_by("pk").last()
    if last and last.state == Job.State.FAILED:
        return f"There is no model yet, as training it failed: {last.error}"
    if last and last.state == Job.State.RUNNING:
        return "There is no model yet: the first is being trained. Ask again shortly."
    return "There is no model yet: the first is waiting for a worker. Ask again shortly."


def video_named(campaign: Campaign, video_id: str) -> Video:
    if found := campaign.videos.filter(external_id=video_id).only("external_id")[:1]:
        return found[0]
    raise Missing(f"There is no video “{video_id}” in this campaign.", code="unknown_video")


def viewer_named(campaign: Campaign, user_id: str) -> Viewer:
    if found := campaign.viewers.filter(external_id=user_id)[:1]:
        return found[0]
    raise Missing(f"There is no viewer “{user_id}” in this campaign.", code="unknown_viewer")


def watches() -> QuerySet[Record]:
    return Record.objects.filter(watched=True)


def for_viewer(campaign: Campaign, viewer: Viewer, limit: int, *, new_only: bool = False) -> Answer:
    watched = list(watches().filter(viewer=viewer).values_list("video", flat=True))
    return _for_history(campaign, watched, viewer.profile or {}, limit, new_only)


def for_new_viewer(
    campaign: Campaign,
    watched: Collection[str],
    profile: Mapping[str, Any],
    limit: int,
    *,
    new_only: bool = False,
) -> Answer:
    keys = dict(campaign.videos.filter(external_id__in=watched).values_list("external_id", "pk"))
    for video_id in watched:
        if video_id not in keys:
            keys[video_id] = video_named(campaign, video_id).pk
    return _for_history(campaign, list(keys.values()), profile, limit, new_only)


def similar_videos(campaign: Campaign, video: Video, limit: int, *, new_only: bool = False) -> Answer:
    served = Served.of(campaign)
    served.require_described(video)
    return _videos(served, partial(served.scorer.similar, [video.pk]), limit, new_only)


def likely_viewers(campaign: Campaign, video: Video, limit: int) -> Answer:
    """Of those who have not watched it."""
    served = Served.of(campaign)
    served.require_watches()
    served.require_described(video)
    audience = list(watches().filter(video=video).values_list("viewer", flat=True))
    rank = partial(served.scorer.likely_viewers, {video.pk: audience})
    return Answer(served.version, _first_allowed(rank, Viewer.objects.all(), limit))


def _for_history(
    campaign: Campaign, watched: list[int], profile: Mapping[str, Any], limit: int, new_only: bool
) -> Answer:
    served = Served.of(campaign)
    served.require_watches()
    return _videos(served, partial(served.scorer.for_viewers, [(watched, profile)]), limit, new_only)


def _videos(served: Served, rank: Ranker, limit: int, new_only: bool) -> Answer:
    rank = partial(rank, among=served.scorer.unwatched() if new_only else None)
    return Answer(served.version, _first_allowed(rank, Video.objects.filter(exclusion=""), limit))


def _first_allowed(rank: Ranker, allowed: QuerySet[Any], limit: int) -> list[tuple[int, str, float]]:
    """The database has the last word, so that a video is gone from the moment it is excluded or deleted."""
    results: list[tuple[int, str, float]] = []
    count, seen = limit, 0
    while True:
        [ranking] = rank(count)
        for start in range(seen, len(ranking), KEYS_IN_QUERY):
            scores = dict(ranking[start : start + KEYS_IN_QUERY])
            names = dict(allowed.filter(pk__in=scores).values_list("pk", "external_id"))
            results += [(key, names[key], score) for key, score in scores.items() if key in names]
        if len(results) >= limit or len(ranking) < count:
            return results[:limit]
        count, seen = 4 * count, count
