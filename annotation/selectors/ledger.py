"""The ledger, and what each annotator is owed. Days are those of the installation's time zone."""

from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal

from django.contrib.auth.models import User
from django.db.models import Count, DateField, QuerySet, Sum
from django.db.models.functions import Trunc
from django.utils import timezone

from annotation.errors import Invalid
from annotation.models.budget import LedgerEntry
from annotation.models.campaigns import Campaign
from annotation.models.money import MONEY_PLACES

PERIODS = ("day", "week", "month")
YEARS = range(1970, 9000)


@dataclass(frozen=True)
class Payout:
    annotator: str
    period: date | None
    """Its first day."""
    queries: int
    reversed: int
    amount: Decimal


def entries(
    campaign: Campaign, since: date | None = None, until: date | None = None, annotator: str = ""
) -> QuerySet[LedgerEntry]:
    """Both days are included."""
    for name, day in (("since", since), ("until", until)):
        if day and day.year not in YEARS:
            raise Invalid(f"Give a year from {YEARS[0]} to {YEARS[-1]}.", field=name)
    if since and until and until < since:
        raise Invalid("The period ends before it begins.", field="until")
    found = LedgerEntry.objects.filter(campaign=campaign)
    if since:
        found = found.filter(created_at__gte=timezone.make_aware(datetime.combine(since, time.min)))
    if until:
        found = found.filter(created_at__lte=timezone.make_aware(datetime.combine(until, time.max)))
    return found.filter(annotator__username=annotator) if annotator else found


def with_details(found: QuerySet[LedgerEntry]) -> QuerySet[LedgerEntry]:
    return found.prefetch_related("annotator", "annotation__video")


def payouts(found: QuerySet[LedgerEntry], by: str = "") -> list[Payout]:
    """A reversal counts in the period in which it was made, so a report once paid never changes."""
    periods = {"period": Trunc("created_at", by, output_field=DateField())} if by else {}
    sums = list(
        found.values("annotator", **periods).annotate(
            lines=Count("*"), net=Sum("queries"), money=Sum("amount")
        )
    )
    names = dict(User.objects.filter(pk__in={row["annotator"] for row in sums}).values_list("pk", "username"))
    report = [
        Payout(
            annotator=names[row["annotator"]],
            period=row.get("period"),
            queries=row["net"],
            reversed=(row["lines"] - row["net"]) // 2,
            amount=round(row["money"], MONEY_PLACES),
        )
        for row in sums
    ]
    return sorted(report, key=lambda payout: (payout.period or date.min, payout.annotator))
