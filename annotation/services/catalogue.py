"""An admin's changes to single videos."""

from collections.abc import Collection
from decimal import Decimal
from typing import TypedDict, Unpack

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotation import storage
from annotation.errors import Conflict, Invalid, Missing
from annotation.models.campaigns import MAX_RATE, Campaign
from annotation.models.catalogue import Video
from annotation.models.money import format_money
from annotation.models.queue import Claim
from annotation.models.rounds import EvaluationVideo
from annotation.services import audit, batches, campaigns, claims, jobs, media, queue
from annotation.services.locking import locked

NAMED_IN_LOG = 5


class Changes(TypedDict, total=False):
    pinned: bool
    excluded: bool
    cost: Decimal | None


def change(campaign: Campaign, ids: Collection[str], actor: User | None, **changes: Unpack[Changes]) -> None:
    """A claim that is open stays so, at its price: nobody's work in hand is lost."""
    if (cost := changes.get("cost")) is not None and not 0 < cost <= MAX_RATE:
        raise Invalid(f"A cost is above 0 and at most {MAX_RATE:,}.", field="cost")
    with locked(campaign.pk) as campaign:
        videos = _named(campaign, ids)

        def log(verb: str, ending: str = "") -> None:
            audit.record(
                campaign, actor, "videos_changed", f"{verb} {_list(ids)}{ending}", video_ids=list(ids)
            )

        if "pinned" in changes and videos.exclude(pinned=changes["pinned"]).update(pinned=changes["pinned"]):
            log("Pinned" if changes["pinned"] else "Unpinned")
        if changes.get("excluded") and videos.filter(exclusion="").update(exclusion=Video.Exclusion.ADMIN):
            log("Excluded")
            batches.start_round_if_due(campaign)
        if changes.get("excluded") is False and videos.exclude(exclusion="").update(exclusion=""):
            log("Put back")
        if "cost" in changes and videos.exclude(cost=cost).update(cost=cost):
            campaigns.reprice(campaign, videos)
            log(
                "Set the cost of",
                f" to {format_money(cost, campaign.currency) if cost else 'the usual rates'}",
            )


def delete(campaign: Campaign, ids: Collection[str], actor: User | None) -> None:
    """With their records, tags and stored files. Files that were imported from a path stay where they are."""
    with locked(campaign.pk) as campaign:
        videos = _named(campaign, ids)
        claims.expire_overdue(campaign)
        evaluated = EvaluationVideo.objects.filter(evaluation_set=campaign.evaluation_set_id or 0)
        for held, why in [
            (videos.filter(annotations__isnull=False), "has been annotated, and the ledger refers to that"),
            (videos.filter(claims__state=Claim.State.OPEN), "is being tagged"),
            (videos.filter(pk__in=evaluated.values("video")), "is an evaluation video"),
        ]:
            if video := held.first():
                raise Conflict(f"“{video.external_id}” {why}. Exclude it instead.", code="video_in_use")
        own_files = f"{storage.STORED_SOURCE_PREFIX}{storage.campaign_folder(campaign.pk)}/"
        uploaded = set(videos.filter(source__startswith=own_files).values_list("source", flat=True))
        for video in videos:
            media.discard_files(video)
        videos.delete()
        uploaded -= set(campaign.videos.filter(source__in=uploaded).values_list("source", flat=True))
        queue.recount(campaign, videos)
        campaign.bump("catalogue_version", "records_version")
        if campaign.active_round_id:
            jobs.enqueue(campaign, "serving")
        audit.record(campaign, actor, "videos_deleted", f"Deleted {_list(ids)}", video_ids=list(ids))
    for source in uploaded:
        storage.delete(source.removeprefix(storage.STORED_SOURCE_PREFIX))


def release(campaign: Campaign, claim_id: int, actor: User | None) -> None:
    with locked(campaign.pk) as campaign:
        if (claim := campaign.claims.filter(pk=claim_id).first()) is None:
            raise Missing("This campaign has no such claim.")
        if claim.state == Claim.State.OPEN:
            claims.give_back(claim)
            summary = f"Released the claim of {claim.annotator.username} on {claim.video.external_id}"
            audit.record(campaign, actor, "claim_released", summary)


def _named(campaign: Campaign, ids: Collection[str]) -> QuerySet[Video]:
    found = dict(campaign.videos.filter(external_id__in=ids).values_list("external_id", "pk"))
    if unknown := [name for name in ids if name not in found]:
        raise Missing(f"This campaign has no video {_list(unknown)}.", field="video_ids")
    return Video.objects.filter(pk__in=found.values())


def _list(ids: Collection[str]) -> str:
    more = f" and {len(ids) - NAMED_IN_LOG:,} more" if len(ids) > NAMED_IN_LOG else ""
    return ", ".join(list(ids)[:NAMED_IN_LOG]) + more
