import random
from decimal import Decimal

from django.db.models import Exists, Max, OuterRef, QuerySet

from annotation.errors import Conflict
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import CLAIMABLE, QUEUE_ORDER, Video
from annotation.models.queue import Claim
from annotation.prepared import prepared
from annotation.selectors.budget import Cap

GUESSES = 300


def queued_videos(
    campaign: Campaign | int, *, annotator_id: int | None = None, highest_price: Decimal | None = None
) -> QuerySet[Video]:
    """The queue, best first, less what the annotator has skipped and what costs too much."""
    videos = Video.objects.filter(CLAIMABLE, campaign=campaign).order_by(*QUEUE_ORDER)
    if highest_price is not None:
        # Asked the other way round, SQLite would go by the index of prices, and sort all that it found.
        videos = videos.exclude(price__gt=highest_price)
    if annotator_id is not None:
        skipped = Claim.objects.filter(annotator_id=annotator_id, state=Claim.State.SKIPPED)
        videos = videos.exclude(pk__in=skipped.values("video_id"))
    return videos


@prepared
def _head(
    campaign_id: int, annotator_id: int | None, highest_price: Decimal | None, *, count: int
) -> QuerySet[Video]:
    videos = queued_videos(campaign_id, annotator_id=annotator_id, highest_price=highest_price)
    return videos.select_related("media")[:count]


@prepared
def _cheapest(campaign_id: int, annotator_id: int | None) -> QuerySet[Video, Decimal]:
    videos = queued_videos(campaign_id, annotator_id=annotator_id)
    return videos.order_by("price").values_list("price", flat=True)[:1]


def lowest_price(campaign: Campaign, annotator_id: int | None = None) -> Decimal | None:
    """None if the queue is empty."""
    return next(iter(_cheapest(campaign.pk, annotator_id)), None)


def head_of_queue(
    campaign: Campaign, count: int, *, annotator_id: int | None = None, highest_price: Decimal | None = None
) -> list[Video]:
    # At the end of a budget every open page asks again and again, and would have the whole queue searched.
    if highest_price is not None and highest_price < (lowest_price(campaign, annotator_id) or 0):
        return []
    return _head(campaign.pk, annotator_id, highest_price, count=count)


def drawn_by_lot(queue: QuerySet[Video]) -> Video:
    """Each video of a queue that is not empty has the same chance."""
    last = Video.objects.aggregate(last=Max("pk"))["last"]
    # Counting a long queue takes a while, but guessing one of its keys does not.
    guesses = random.sample(range(1, last + 1), min(GUESSES, last))
    hits = Video.objects.filter(Exists(queue.filter(pk=OuterRef("pk"))), pk__in=guesses)
    keys = list(hits.values_list("pk", flat=True)) or list(queue.values_list("pk", flat=True))
    return Video.objects.get(pk=random.choice(keys))


def why_nothing(campaign: Campaign, annotator_id: int, caps: list[Cap]) -> Conflict:
    """The reason that an annotator cannot be given a video."""
    for cap in caps:
        if cap.highest_price(counting_reserved=False) == 0:
            return Conflict(cap.detail, code=cap.code)
    cheapest = lowest_price(campaign, annotator_id)
    if cheapest is not None:
        for cap in caps:
            if (left := cap.highest_price(counting_reserved=False)) is not None and left < cheapest:
                return Conflict(f"{cap.detail} What is left buys no video.", code=cap.code)
        detail = "The rest of the budget is reserved for videos that others are tagging."
        return Conflict(detail, code="budget_reserved")
    untagged = campaign.videos.filter(exclusion="").exclude(state=Video.State.TAGGED)
    if untagged.filter(media_state=Video.MediaState.PENDING).exists():
        return Conflict("The next videos are still being made playable.", code="preparing")
    if untagged.filter(state=Video.State.CLAIMED).exists():
        return Conflict("Others are tagging the last videos.", code="all_claimed")
    if queued_videos(campaign).exists():
        return Conflict("Only videos that you skipped are left.", code="all_skipped")
    if not campaign.video_count:
        return Conflict("This campaign has no videos yet.", code="no_videos")
    return Conflict("There are no videos left to tag.", code="queue_empty")
