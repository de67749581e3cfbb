"""How much room each cap leaves. Open claims count against every cap that they will be paid under."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import QuerySet, Sum
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.money import MONEY_PLACES
from annotation.models.queue import Claim
from annotation.prepared import prepared


@dataclass(frozen=True)
class Usage:
    queries: int = 0
    money: Decimal = Decimal(0)

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.queries + other.queries, self.money + other.money)


@dataclass(frozen=True)
class Cap:
    code: str
    detail: str
    max_queries: int | None
    max_spend: Decimal | None
    paid: Usage
    reserved: Usage

    @property
    def queries_left(self) -> int | None:
        used = self.paid + self.reserved
        return None if self.max_queries is None else max(self.max_queries - used.queries, 0)

    @property
    def money_left(self) -> Decimal | None:
        used = self.paid + self.reserved
        return None if self.max_spend is None else max(self.max_spend - used.money, Decimal(0))

    def highest_price(self, *, counting_reserved: bool = True) -> Decimal | None:
        """The most that one more query may cost: None for any amount, zero where there is no room."""
        used = self.paid + self.reserved if counting_reserved else self.paid
        if self.max_queries is not None and used.queries >= self.max_queries:
            return Decimal(0)
        return None if self.max_spend is None else max(self.max_spend - used.money, Decimal(0))


@prepared
def _open_claims(campaign_id: int) -> QuerySet[Claim]:
    held = Claim.objects.filter(campaign_id=campaign_id, state=Claim.State.OPEN)
    return held.only("annotator", "video", "kind", "state", "price", "expires_at")


def open_claims(campaign: Campaign) -> list[Claim]:
    return _open_claims(campaign.pk)


def start_of_today() -> datetime:
    return timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)


def total_cap(campaign: Campaign, held: Sequence[Claim]) -> Cap:
    paid = Usage(campaign.queries, campaign.spent)
    detail = "The campaign's budget is spent."
    return Cap("budget_spent", detail, campaign.max_queries, campaign.max_spend, paid, _reserved(held))


def caps_in_force(campaign: Campaign, annotator_id: int, held: Sequence[Claim]) -> list[Cap]:
    caps = [total_cap(campaign, held)]
    own = (campaign.annotator_max_queries, campaign.annotator_max_spend)
    if own != (None, None):
        reserved = _reserved([claim for claim in held if claim.annotator_id == annotator_id])
        detail = "You have reached this campaign's limit for one annotator."
        caps.append(Cap("annotator_cap", detail, *own, _paid(campaign, annotator=annotator_id), reserved))
    daily = (campaign.daily_max_queries, campaign.daily_max_spend)
    if daily != (None, None):
        # Reversing an earlier day's charge makes no room today.
        today = start_of_today()
        paid = _paid(
            campaign,
            created_at__gte=today,
            annotation__ledger__kind="charge",
            annotation__ledger__created_at__gte=today,
        )
        detail = "Today's budget is spent. Tagging opens again at midnight."
        caps.append(Cap("daily_cap", detail, *daily, paid, _reserved(held)))
    return caps


def highest_price(caps: Sequence[Cap]) -> Decimal | None:
    return min((price for cap in caps if (price := cap.highest_price()) is not None), default=None)


def can_pay(campaign: Campaign, annotator_id: int, price: Decimal) -> bool:
    limit = highest_price(caps_in_force(campaign, annotator_id, open_claims(campaign)))
    return limit is None or price <= limit


def _reserved(claims: Sequence[Claim]) -> Usage:
    return Usage(len(claims), sum((claim.price for claim in claims), Decimal(0)))


def _paid(campaign: Campaign, **where: object) -> Usage:
    sums = campaign.ledger.filter(**where).aggregate(count=Sum("queries"), money=Sum("amount"))
    return Usage(sums["count"] or 0, round(sums["money"] or Decimal(0), MONEY_PLACES))
