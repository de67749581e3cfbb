"""What the rest of the budget would buy. It may read the whole queue, so no page asks for it on loading."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, F, FloatField, Min, Sum
from django.db.models.functions import Cast

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import QUEUE_ORDER, USABLE, Video
from annotation.models.money import SMALLEST_PRICE
from annotation.selectors import budget
from annotation.selectors.prices import price_of_video

UNITS = int(1 / SMALLEST_PRICE)


@dataclass(frozen=True)
class Purchase:
    videos: int
    cost: Decimal
    waiting: int
    """Untagged videos in all."""


def what_the_rest_buys(campaign: Campaign) -> Purchase:
    """In the queue's order at the campaign's rates, taking the best that fits, as claims do."""
    cap = budget.total_cap(campaign, budget.open_claims(campaign))
    waiting = campaign.videos.filter(USABLE, state=Video.State.OPEN).annotate(
        new_price=Cast(price_of_video(campaign), FloatField())
    )
    whole = waiting.aggregate(
        count=Count("*"), cheapest=Min("new_price", default=0), cost=Sum("new_price", default=0)
    )
    cost, cheapest = round(whole["cost"] * UNITS), round(whole["cheapest"] * UNITS)
    queries = whole["count"] if cap.queries_left is None else min(cap.queries_left, whole["count"])
    money = cost if cap.money_left is None else int(cap.money_left * UNITS)
    if queries == whole["count"] and money >= cost:
        return Purchase(queries, cost * SMALLEST_PRICE, whole["count"])

    worth = F("worth")
    ranked = waiting.alias(new_priority=worth / F("new_price") if campaign.cost_aware else worth)
    order = [column.replace("priority", "new_priority") for column in QUEUE_ORDER]
    bought, left = 0, money
    for amount in ranked.order_by(*order).values_list("new_price", flat=True).iterator():
        if bought == queries or left < cheapest:
            break
        if (price := round(amount * UNITS)) <= left:
            bought, left = bought + 1, left - price
    return Purchase(bought, (money - left) * SMALLEST_PRICE, whole["count"])
