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
from annotation.selectors import budget, picks
from annotation.selectors.queue import drawn_by_lot, queued_videos, why_nothing
from annotation.services import audit, evaluation_sets
from annotation.services.locking import locked

# One shown and one loading.
MAX_HELD = 2
LAPSED = (Claim.State.EXPIRED, Claim.State.RELEASED)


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
            return _extend(campaign, Claim.objects.get(pk=own[0].pk))
    raise why_nothing(campaign, member.user_id, caps)


def renew(claim: Claim, member: Member) -> Claim:
    """A claim that has lapsed is taken up again, provided that a new one on its video could be."""
    with locked(claim.campaign_id) as campaign:
        claim.refresh_from_db(fields=["state", "kind"])
        if claim.state in LAPSED:
            _require_open(campaign, member)
            own = [held for held in expire_overdue(campaign) if held.annotator_id == claim.annotator_id]
            if len(own) < MAX_HELD and could_be_paid(campaign, claim):
                _hold(claim)
                claim.state = Claim.State.OPEN
                claim.save(update_fields=["state"])
        if claim.state != Claim.State.OPEN:
            raise Conflict(f"This claim is {claim.state}.", code=f"claim_{claim.state}")
        return _extend(campaign, claim)


def give_back(claim: Claim, state: Claim.State = Claim.State.RELEASED) -> None:
    """Free the video and the money reserved for it. A claim that was answered stays as it is."""
    with locked(claim.campaign_id):
        claim.refresh_from_db(fields=["state", "kind"])
        if claim.state in (Claim.State.OPEN, *LAPSED):
            close(claim, state)


def flag(claim: Claim, reason: Video.Exclusion, note: str = "") -> None:
    """Take the video out of the queue until an admin has looked at it."""
    with locked(claim.campaign_id) as campaign:
        claim = Claim.objects.select_related("video", "annotator").get(pk=claim.pk)
        if claim.state == Claim.State.FLAGGED:
            return
        if claim.state != Claim.State.OPEN and not (claim.state in LAPSED and _is_free(campaign, claim)):
            raise Conflict("This video is no longer yours to report.", code=f"claim_{claim.state}")
        close(claim, Claim.State.FLAGGED)
        Claim.objects.filter(pk=claim.pk).update(flag_note=note)
        Video.objects.filter(pk=claim.video_id, exclusion="").update(exclusion=reason)
        summary = f"Reported “{claim.video}”: {reason.label.lower()}. {note}".strip()
        audit.record(campaign, claim.annotator, "video_flagged", summary, video_id=claim.video.external_id)


def forget_skips(member: Member) -> int:
    """Let the annotator be offered what they skipped."""
    with locked(member.campaign_id) as campaign:
        skipped = campaign.claims.filter(annotator_id=member.user_id, state=Claim.State.SKIPPED)
        return skipped.update(state=Claim.State.RELEASED)


def expire_overdue(campaign: Campaign) -> list[Claim]:
    """Returns the claims that are still open. Call it under the lock."""
    now, held = timezone.now(), budget.open_claims(campaign)
    for claim in held:
        if claim.expires_at <= now:
            close(claim, Claim.State.EXPIRED)
    return [claim for claim in held if claim.state == Claim.State.OPEN]


def close(claim: Claim, state: Claim.State) -> None:
    """Call it under the lock."""
    video = Video.objects.filter(pk=claim.video_id)
    if claim.state == Claim.State.OPEN and claim.kind == Claim.Kind.FIRST:
        video.filter(state=Video.State.CLAIMED).update(state=Video.State.OPEN)
    if claim.state == Claim.State.OPEN and claim.kind == Claim.Kind.OVERLAP:
        video.update(wants_overlap=True)
    claim.state = state
    claim.save(update_fields=["state"])


def could_be_paid(campaign: Campaign, claim: Claim) -> bool:
    """For a claim that is no longer open: is its work still wanted, and is there money for it?"""
    return _is_free(campaign, claim) and budget.can_pay(campaign, claim.annotator_id, claim.price)


def _is_free(campaign: Campaign, claim: Claim) -> bool:
    if claim.kind == Claim.Kind.FIRST:
        videos = campaign.videos.filter(state=Video.State.OPEN, exclusion="")
    else:
        wanted = "gold" if claim.kind == Claim.Kind.GOLD else "wants_overlap"
        videos = picks.unseen_tagged_videos(campaign, claim.annotator_id).filter(**{wanted: True})
    return videos.filter(pk=claim.video_id).exists()


def _require_open(campaign: Campaign, member: Member) -> None:
    if campaign.state != Campaign.State.OPEN:
        raise Conflict(
            f"This campaign is {campaign.state}. {campaign.pause_reason}".strip(), code=campaign.state
        )
    if member.pause_reason:
        raise Conflict(f"Your tagging is paused. {member.pause_reason}", code="annotator_paused")


def _pick(campaign: Campaign, annotator: User, highest_price: Decimal | None) -> Claim | None:
    if (pick := next(picks.coming(campaign, annotator.pk, highest_price, 1), None)) is None:
        return None
    video = pick.video
    ordinary = pick.kind == Claim.Kind.FIRST and not (video.held_out or video.pinned)
    if at_random := ordinary and random.random() < campaign.random_share:
        video = drawn_by_lot(queued_videos(campaign, annotator_id=annotator.pk, highest_price=highest_price))
    claim = Claim.objects.create(
        campaign=campaign,
        video=video,
        annotator=annotator,
        kind=pick.kind,
        price=video.price,
        expires_at=_expiry(campaign),
        round_id=campaign.active_round_id,
        frequency=video.frequency,
        inconsistency=_inconsistency(campaign, pick.kind, video),
        at_random=at_random,
    )
    _hold(claim)
    return claim


def _inconsistency(campaign: Campaign, kind: Claim.Kind, video: Video) -> float:
    """Evaluation and gold videos are not scored as others are, which would give them away.

    Each borrows the figure of one of the queue's next videos.
    """
    inconsistency = video.inconsistency
    if campaign.active_round_id and (video.held_out or kind == Claim.Kind.GOLD):
        peers = queued_videos(campaign).filter(held_out=False).values_list("inconsistency", flat=True)
        inconsistency = random.choice(list(peers[:20]) or [None])
    return campaign.mean_inconsistency if inconsistency is None else inconsistency


def _hold(claim: Claim) -> None:
    if claim.kind == Claim.Kind.FIRST:
        Video.objects.filter(pk=claim.video_id).update(state=Video.State.CLAIMED)
    if claim.kind == Claim.Kind.OVERLAP:
        Video.objects.filter(pk=claim.video_id).update(wants_overlap=False)


def _extend(campaign: Campaign, claim: Claim) -> Claim:
    claim.expires_at = _expiry(campaign)
    claim.save(update_fields=["expires_at"])
    return claim


def _expiry(campaign: Campaign) -> datetime:
    return timezone.now() + timedelta(minutes=campaign.claim_minutes)
