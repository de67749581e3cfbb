"""Giving videos to annotators, and taking them back."""

import random
from datetime import datetime, timedelta
from decimal import Decimal

from django.contrib.auth.models import User
from django.utils import timezone

from annotation.errors import Conflict
from annotation.models.campaigns import Campaign, Member
from annotation.models.catalogue import Video
from annotation.models.queue import Claim
from annotation.selectors import budget
from annotation.selectors.queue import queued_videos, why_nothing
from annotation.services import evaluation_sets
from annotation.services.locking import locked

# One shown and one loading.
MAX_HELD = 2


def claim_next(member: Member) -> Claim:
    """A new claim on the best video, or the annotator's oldest if they can have no more."""
    with locked(member.campaign_id) as campaign:
        _require_open(campaign, member)
        held = expire_overdue(campaign)
        own = sorted((claim for claim in held if claim.annotator_id == member.user_id), key=lambda c: c.pk)
        caps = budget.caps_in_force(campaign, member.user_id, held)
        if len(own) < MAX_HELD:
            evaluation_sets.draw_if_absent(campaign)
            if claim := _pick(campaign, member.user, budget.highest_price(caps)):
                return claim
        if own:
            return _extend(campaign, own[0])
    # Explained outside the lock, since it may read the whole queue.
    raise why_nothing(campaign, member.user_id, caps)


def renew(claim: Claim) -> Claim:
    with locked(claim.campaign_id) as campaign:
        claim.refresh_from_db(fields=["state"])
        if claim.state != Claim.State.OPEN:
            raise Conflict(f"This claim is {claim.state}.", code=f"claim_{claim.state}")
        return _extend(campaign, claim)


def give_back(claim: Claim, state: Claim.State = Claim.State.RELEASED) -> None:
    """Free the video and the money reserved for it. A claim that is no longer open stays as it is."""
    with locked(claim.campaign_id):
        claim.refresh_from_db(fields=["state"])
        if claim.state == Claim.State.OPEN:
            _close(claim, state)


def expire_overdue(campaign: Campaign) -> list[Claim]:
    """Returns the claims that are still open. Call it under the lock."""
    now, held = timezone.now(), budget.open_claims(campaign)
    for claim in held:
        if claim.expires_at <= now:
            _close(claim, Claim.State.EXPIRED)
    return [claim for claim in held if claim.state == Claim.State.OPEN]


def _require_open(campaign: Campaign, member: Member) -> None:
    if campaign.state != Campaign.State.OPEN:
        raise Conflict(
            f"This campaign is {campaign.state}. {campaign.pause_reason}".strip(), code=campaign.state
        )
    if member.pause_reason:
        raise Conflict(f"Your tagging is paused. {member.pause_reason}", code="annotator_paused")


def _pick(campaign: Campaign, annotator: User, highest_price: Decimal | None) -> Claim | None:
    queue = queued_videos(campaign, annotator_id=annotator.pk, highest_price=highest_price)
    if (video := queue.first()) is None:
        return None
    at_random = not (video.held_out or video.pinned) and random.random() < campaign.random_share
    if at_random:
        video = queue[random.randrange(queue.count())]
    Video.objects.filter(pk=video.pk).update(state=Video.State.CLAIMED)
    return Claim.objects.create(
        campaign=campaign,
        video=video,
        annotator=annotator,
        price=video.price,
        expires_at=_expiry(campaign),
        round_id=campaign.active_round_id,
        frequency=video.frequency,
        inconsistency=campaign.mean_inconsistency if video.inconsistency is None else video.inconsistency,
        at_random=at_random,
    )


def _close(claim: Claim, state: Claim.State) -> None:
    claim.state = state
    claim.save(update_fields=["state"])
    if claim.kind == Claim.Kind.FIRST:
        Video.objects.filter(pk=claim.video_id, state=Video.State.CLAIMED).update(state=Video.State.OPEN)


def _extend(campaign: Campaign, claim: Claim) -> Claim:
    claim.expires_at = _expiry(campaign)
    claim.save(update_fields=["expires_at"])
    return claim


def _expiry(campaign: Campaign) -> datetime:
    return timezone.now() + timedelta(minutes=campaign.claim_minutes)
