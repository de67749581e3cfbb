"""An admin's corrections to what an annotation was paid."""

from django.contrib.auth.models import User

from annotation.errors import Conflict
from annotation.models.budget import LedgerEntry
from annotation.models.catalogue import Video
from annotation.models.money import format_money
from annotation.models.queue import Claim
from annotation.models.tags import Annotation
from annotation.selectors import budget
from annotation.services import annotations, audit, claims, ledger
from annotation.services.locking import locked


def pay_late(annotation: Annotation, actor: User | None) -> Annotation:
    """Pay at the claim's price and use the tags: as a second opinion, if the video has or awaits another."""
    with locked(annotation.campaign_id) as campaign:
        annotation = Annotation.objects.select_related("claim", "video", "annotator").get(pk=annotation.pk)
        if annotation.status != Annotation.Status.LATE:
            return annotation
        claim, video = annotation.claim, annotation.video
        price = format_money(claim.price, campaign.currency)
        for cap in budget.caps_in_force(campaign, claim.annotator_id, claims.expire_overdue(campaign)):
            if (room := cap.highest_price()) is not None and room < claim.price:
                limit = "The budget" if cap.code == "budget_spent" else "A daily or personal limit"
                raise Conflict(f"{limit} leaves no room for one more query at {price}.", code=cap.code)
        if claim.kind != Claim.Kind.GOLD:
            claim.kind = Claim.Kind.OVERLAP if video.state == Video.State.TAGGED else Claim.Kind.FIRST
            claim.save(update_fields=["kind"])
            video.claims.filter(state=Claim.State.OPEN, kind=Claim.Kind.FIRST).update(kind=Claim.Kind.OVERLAP)
        annotation.status = annotations.status_on_arrival(campaign)
        annotation.save(update_fields=["status"])
        annotations.accept(campaign, annotation, "Late submit")
        summary = f"Paid {price} to {annotation.annotator.username} for a late submit on “{video}”"
        audit.record(campaign, actor, "late_submit_paid", summary, annotation=annotation.pk)
        return annotation


def reverse(annotation: Annotation, note: str, actor: User | None) -> Annotation:
    """Give the query and its money back to the budget, once. Whether the tags are used is left to review."""
    with locked(annotation.campaign_id) as campaign:
        entries = {entry.kind: entry for entry in annotation.ledger.all()}
        if (charge := entries.get(LedgerEntry.Kind.CHARGE)) is None:
            raise Conflict("This annotation was never paid.", code="not_paid")
        if LedgerEntry.Kind.REVERSAL not in entries:
            ledger.reverse(campaign, charge, note)
            amount = format_money(charge.amount, campaign.currency)
            summary = f"Reversed {amount} paid to {annotation.annotator.username} for “{annotation.video}”"
            audit.record(campaign, actor, "payment_reversed", summary, annotation=annotation.pk, note=note)
        return annotation
