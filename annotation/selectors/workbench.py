"""What an annotator sees beside the video. Nothing here may tell an evaluation or gold video from another."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from annotation.errors import Missing
from annotation.models.campaigns import Campaign, Member
from annotation.models.catalogue import Video
from annotation.models.money import MONEY_PLACES, format_money
from annotation.models.queue import Claim
from annotation.models.tags import Annotation
from annotation.prepared import prepared
from annotation.selectors import budget, media, picks

COMING = 4


@dataclass(frozen=True)
class Why:
    records: int
    inconsistency: float | None
    text: str


@dataclass(frozen=True)
class Tally:
    videos: int
    videos_today: int
    seconds: float
    earned: Decimal


@prepared
def _claims(annotator_id: int, pk: int) -> QuerySet[Claim]:
    return Claim.objects.filter(pk=pk, annotator_id=annotator_id)


def own_claim(annotator_id: int, pk: int) -> Claim:
    if not (found := _claims(annotator_id, pk)):
        raise Missing("You have no such claim.")
    return found[0]


def held_claims(member: Member) -> QuerySet[Claim]:
    held = member.campaign.claims.filter(state=Claim.State.OPEN, annotator_id=member.user_id)
    return held.filter(expires_at__gt=timezone.now()).select_related("video__media").order_by("pk")


def playable(video: Video) -> dict[str, Any]:
    """What a player needs. It holds signed links, so give it out only after the role check."""
    words = {"video_id": video.external_id, "title": video.title, "description": video.description}
    return words | {"duration": video.duration} | media.links(video)


def why_chosen(claim: Claim, campaign: Campaign) -> Why:
    records, price = claim.frequency, format_money(claim.price, campaign.currency)
    inconsistency = round(claim.inconsistency, 1) if claim.round_id and records else None
    if not records:
        reach = "No viewer has come across it yet, so its tags are what recommendations can go by."
    else:
        reach = f"It is in {records:,} viewing record{'s' * (records != 1)}"
        if inconsistency is None:
            reach += ", and its tags will teach the model about each."
        elif tenths := round(inconsistency * 10):
            reach += f", and without tags the model gets about {tenths} in 10 of them wrong."
        else:
            reach += ", and without tags the model gets a few of them wrong at most."
    return Why(records, inconsistency, f"{reach} Tagging it pays {price}.")


def coming_videos(member: Member) -> list[Video]:
    """Those after the ones in hand."""
    campaign = member.campaign
    if campaign.state != Campaign.State.OPEN or member.pause_reason:
        return []
    caps = budget.caps_in_force(campaign, member.user_id, budget.open_claims(campaign))
    return [pick.video for pick in picks.coming(campaign, member.user_id, budget.highest_price(caps), COMING)]


def batch_progress(campaign: Campaign) -> int:
    """Counts every query, unlike `Campaign.batch_progress`: a bar that stood still would tell."""
    began = campaign.jobs.filter(kind="round").order_by("-pk").values_list("created_at", flat=True).first()
    if began is None and campaign.active_round:
        began = campaign.active_round.finished_at
    paid = campaign.ledger.filter(created_at__gt=began or campaign.created_at, queries__gt=0)
    return paid.count() % campaign.batch_size


def own_annotations(member: Member) -> QuerySet[Annotation]:
    return Annotation.objects.filter(annotator_id=member.user_id, campaign_id=member.campaign_id)


def tally(member: Member) -> Tally:
    work = own_annotations(member).aggregate(
        videos=Count("pk"),
        videos_today=Count("pk", filter=Q(created_at__gte=budget.start_of_today())),
        seconds=Sum("seconds", default=0),
    )
    pay = member.campaign.ledger.filter(annotator_id=member.user_id).aggregate(sum=Sum("amount", default=0))
    return Tally(**work, earned=round(pay["sum"], MONEY_PLACES))
