"""The only writer of the ledger and of the campaign's running totals. Call these under the lock."""

from decimal import Decimal

from annotation.models.budget import LedgerEntry
from annotation.models.campaigns import Campaign
from annotation.models.tags import Annotation


def charge(campaign: Campaign, annotation: Annotation, price: Decimal, note: str = "") -> LedgerEntry:
    return _append(campaign, annotation, LedgerEntry.Kind.CHARGE, 1, price, note)


def reverse(campaign: Campaign, entry: LedgerEntry, note: str) -> LedgerEntry:
    return _append(campaign, entry.annotation, LedgerEntry.Kind.REVERSAL, -entry.queries, -entry.amount, note)


def _append(
    campaign: Campaign, annotation: Annotation, kind: str, queries: int, amount: Decimal, note: str
) -> LedgerEntry:
    campaign.queries += queries
    campaign.spent += amount
    campaign.save(update_fields=["queries", "spent"])
    return LedgerEntry.objects.create(
        campaign=campaign,
        annotation=annotation,
        annotator_id=annotation.annotator_id,
        kind=kind,
        queries=queries,
        amount=amount,
        note=note,
    )
