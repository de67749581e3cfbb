"""Videos as the analyst's page shows them: a thumbnail, and the tags shared with what was asked about."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Count

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import LISTS, Video, Viewer
from annotation.models.tags import VideoTag
from annotation.selectors import media
from annotation.selectors.recommendations import Answer, watches
from annotation.selectors.search import matching_keys

MOST_TAGS_SHOWN = 6
MOST_MATCHES = 12
MOST_CONSIDERED = 500


@dataclass(frozen=True)
class Card:
    video: Video
    poster_url: str | None
    tags: list[str]
    tagged: bool
    watches: int
    score: float | None = None


def cards(
    keys: Sequence[int], scores: Sequence[float] = (), shared_with: Counter[str] | None = None
) -> list[Card]:
    """With all their tags, or with the weightiest of those that are in `shared_with`."""
    videos = Video.objects.select_related("media").in_bulk(keys)
    counts = dict(watches().filter(video__in=keys).values_list("video").annotate(Count("viewer")))
    tags = defaultdict(set)
    for key, name in VideoTag.objects.in_use().filter(video__in=keys).values_list("video", "tag__name"):
        tags[key].add(name)

    def shown(names: Collection[str]) -> list[str]:
        if shared_with is None:
            return sorted(names)
        return sorted(shared_with.keys() & names, key=lambda name: (-shared_with[name], name))[
            :MOST_TAGS_SHOWN
        ]

    score_of = dict(zip(keys, scores, strict=False))
    return [
        Card(
            video,
            media.links(video)["poster_url"],
            shown(tags[key]),
            bool(tags[key]),
            counts.get(key, 0),
            score_of.get(key),
        )
        for key in keys
        if (video := videos.get(key))
    ]


def answer_cards(answer: Answer, shared_with: Counter[str]) -> list[Card]:
    return cards(
        [key for key, _, _ in answer.results], [score for _, _, score in answer.results], shared_with
    )


def watched_tags(viewer: Viewer) -> Counter[str]:
    """For each tag, how many of the viewer's videos have it."""
    on_watched = VideoTag.objects.in_use().filter(video__in=watches().filter(viewer=viewer).values("video"))
    return Counter(dict(on_watched.values_list("tag__name").annotate(Count("video", distinct=True))))


def videos_matching(campaign: Campaign, text: str) -> list[int]:
    """The video with this id, or else well-recorded ones with these words. With no text, any one."""
    keys = campaign.videos.order_by("external_id").values_list("pk", flat=True)
    if not text:
        return list(keys.filter(LISTS["tagged"])[:1]) or list(keys[:1])
    if exact := list(keys.filter(external_id=text)):
        return exact
    found = Video.objects.filter(pk__in=matching_keys(campaign.videos.all(), text, 0, MOST_CONSIDERED))
    return list(found.order_by("-frequency", "pk").values_list("pk", flat=True)[:MOST_MATCHES])
