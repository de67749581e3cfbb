from decimal import Decimal

from django.db.models import Min, QuerySet

from annotation.errors import Conflict
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import CLAIMABLE, QUEUE_ORDER, Video
from annotation.models.queue import Claim
from annotation.prepared import prepared
from annotation.selectors.budget import Cap


def queued_videos(
    campaign: Campaign | int, *, annotator_id: int | None = None, highest_price: Decimal | None = None
) -> QuerySet[Video]:
    """The queue, best first, less what the annotator has skipped and what costs too much."""
    videos = Video.objects.filter(CLAIMABLE, campaign=campaign).order_by(*QUEUE_ORDER)
    if highest_price is not None:
        videos = videos.filter(price__lte=highest_price)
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


def head_of_queue(
    campaign: Campaign, count: int, *, annotator_id: int | None = None, highest_price: Decimal | None = None
) -> list[Video]:
    return [] if highest_price == 0 else _head(campaign.pk, annotator_id, highest_price, count=count)


def why_nothing(campaign: Campaign, annotator_id: int, caps: list[Cap]) -> Conflict:
    """The reason that an annotator cannot be given a video."""
    for cap in caps:
        if cap.highest_price(counting_reserved=False) == 0:
            return Conflict(cap.detail, code=cap.code)
    cheapest = queued_videos(campaign, annotator_id=annotator_id).aggregate(price=Min("price"))["price"]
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
