"""What an annotator is given next. A claim and the list of coming videos both ask here, so they agree."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.crypto import salted_hmac

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.queue import Claim
from annotation.selectors.queue import head_of_queue

SEEN = (Claim.State.OPEN, Claim.State.SUBMITTED, Claim.State.SKIPPED, Claim.State.FLAGGED)


@dataclass(frozen=True)
class Pick:
    video: Video
    kind: Claim.Kind


def coming(
    campaign: Campaign, annotator_id: int, highest_price: Decimal | None, count: int
) -> Iterator[Pick]:
    """The annotator's next videos, if nobody takes them first."""

    def take(videos: QuerySet[Video], kind: Claim.Kind) -> list[Pick]:
        return [Pick(video, kind) for video in videos.select_related("media")[:count]]

    def unseen(**which: bool) -> QuerySet[Video]:
        return unseen_tagged_videos(campaign, annotator_id, highest_price).filter(**which)

    work = take(unseen(wants_overlap=True, gold=False), Claim.Kind.OVERLAP) if campaign.overlap_share else []
    if len(work) < count:
        head = head_of_queue(campaign, count, annotator_id=annotator_id, highest_price=highest_price)
        work += [Pick(video, Claim.Kind.FIRST) for video in head]
    turns, gold = [False] * count, []
    if campaign.gold_share:
        # Claims that lapsed unseen do not use up a turn.
        done = Claim.objects.filter(annotator_id=annotator_id, state__in=SEEN, video__campaign=campaign)
        first = done.count()
        turns = [_is_gold_turn(campaign, annotator_id, turn) for turn in range(first, first + count)]
        gold = take(unseen(gold=True), Claim.Kind.GOLD) if any(turns) else []
    for gold_turn in turns:
        # With no real work left, gold would only spend money.
        if work:
            yield (gold if gold_turn and gold else work).pop(0)


def unseen_tagged_videos(
    campaign: Campaign, annotator_id: int, highest_price: Decimal | None = None
) -> QuerySet[Video]:
    seen = Claim.objects.filter(video=OuterRef("pk"), annotator_id=annotator_id, state__in=SEEN)
    videos = campaign.videos.filter(~Exists(seen), state=Video.State.TAGGED, exclusion="").exclude(
        media_state__in=[Video.MediaState.PENDING, Video.MediaState.FAILED]
    )
    if highest_price is not None:
        videos = videos.filter(price__lte=highest_price)
    return videos.order_by("-frequency", "pk")


def _is_gold_turn(campaign: Campaign, annotator_id: int, turn: int) -> bool:
    """One turn in each stretch of 1 / share, at a place in it that only the server can work out."""
    share = campaign.gold_share
    for stretch in {int(turn * share), int((turn + 1) * share)}:
        secret = salted_hmac("annotation.gold", f"{campaign.pk}/{annotator_id}/{stretch}").digest()
        if int((stretch + int.from_bytes(secret[:4]) / 2**32) / share) == turn:
            return True
    return False
