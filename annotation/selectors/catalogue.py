"""Pages of the catalogue. Each is read through an index, and nothing here counts videos."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from annotation.errors import Invalid, Missing
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import CLAIMABLE, LISTS, QUEUE_ORDER, TO_PREPARE, Video
from annotation.models.tags import VideoTag, tag_key
from annotation.selectors.search import matching_keys

MAX_CURSOR_DIGITS = 18
FILTERS = {
    "all": ("All videos", Q()),
    "queued": ("In the queue, best first", CLAIMABLE),
    "claimed": ("Being tagged", LISTS["claimed"]),
    "tagged": ("Tagged", LISTS["tagged"]),
    "pinned": ("Pinned", LISTS["pinned"]),
    "excluded": ("Excluded", LISTS["excluded"]),
    "evaluation": ("Evaluation videos", LISTS["held_out"]),
    "own_cost": ("With their own cost", LISTS["own_cost"]),
    "preparing": ("Being made playable", TO_PREPARE),
    "failed": ("File cannot be used", LISTS["failed"]),
}
IN_QUEUE_ORDER = ("queued", "preparing")


@dataclass(frozen=True)
class VideoPage:
    videos: list[Video]
    next_cursor: str | None


def video_page(
    campaign: Campaign, limit: int, show: str = "all", search: str = "", tag: str = "", cursor: str = ""
) -> VideoPage:
    if show not in FILTERS:
        raise Invalid(f"Choose one of {', '.join(FILTERS)}.", field="show")
    videos = Video.objects.filter(FILTERS[show][1], campaign=campaign)
    if search or tag:
        keys = _found_keys(campaign, videos, search, tag, _number(cursor), limit + 1)
        found = list(with_details(Video.objects.filter(pk__in=keys[:limit]).order_by("pk")))
        return VideoPage(found, str(keys[limit - 1]) if len(keys) > limit else None)
    if show in IN_QUEUE_ORDER:
        # Each round changes this order, so a place in it is all that a cursor can hold.
        start = _number(cursor)
        found = list(with_details(videos.order_by(*QUEUE_ORDER))[start : start + limit + 1])
        return VideoPage(found[:limit], str(start + limit) if len(found) > limit else None)
    found = list(with_details(videos.filter(external_id__gt=cursor).order_by("external_id"))[: limit + 1])
    return VideoPage(found[:limit], found[limit - 1].external_id if len(found) > limit else None)


def one_video(campaign: Campaign, **lookup: object) -> Video:
    try:
        return with_details(Video.objects.filter(campaign=campaign)).get(**lookup)
    except Video.DoesNotExist:
        raise Missing("This campaign has no such video.") from None


def with_details(videos: QuerySet[Video]) -> QuerySet[Video]:
    tags = VideoTag.objects.in_use().select_related("tag")
    return videos.prefetch_related("media", Prefetch("video_tags", tags))


def tag_names(video: Video) -> list[str]:
    """Of a video read `with_details`."""
    return sorted({link.tag.name for link in video.video_tags.all()})


def status(video: Video) -> str:
    if video.exclusion:
        return "excluded"
    if video.state != Video.State.OPEN:
        return video.state
    return {"pending": "preparing", "failed": "failed"}.get(video.media_state, "queued")


def _found_keys(
    campaign: Campaign, videos: QuerySet[Video], search: str, tag: str, after: int, limit: int
) -> list[int]:
    if not tag:
        return matching_keys(videos, search, after, limit)
    if (named := campaign.tags.filter(key=tag_key(tag)).first()) is None:
        return []
    # A blocked tag's videos are found too, as an admin may be asking whether to unblock it.
    links = VideoTag.objects.filter(tag=named.alias_of_id or named.pk).exclude(source=VideoTag.Source.HINT)
    if search:
        return matching_keys(videos.filter(Exists(links.filter(video=OuterRef("pk")))), search, after, limit)
    wanted = links.filter(Exists(videos.filter(pk=OuterRef("video"))), video__gt=after)
    return list(wanted.order_by("video_id").values_list("video_id", flat=True).distinct()[:limit])


def _number(cursor: str) -> int:
    if cursor and not (cursor.isdecimal() and len(cursor) <= MAX_CURSOR_DIGITS):
        raise Invalid("This cursor belongs to another list.", field="cursor")
    return int(cursor or 0)
