"""Available in every template."""

from decimal import ROUND_HALF_UP, Decimal

from django import template
from django.templatetags.static import static
from django.utils.html import format_html

from annotation.models.campaigns import Campaign
from annotation.models.money import format_money

register = template.Library()

UNKNOWN = "–"


@register.filter
def money(amount: Decimal | float | None, campaign: Campaign) -> str:
    return UNKNOWN if amount is None else format_money(amount, campaign.currency)


@register.filter
def total(amount: Decimal, campaign: Campaign) -> str:
    """A sum to glance at: "12.705" is too easily read as thousands. The ledger has the exact figure."""
    return money(
        Decimal(amount).quantize(Decimal("0.01"), ROUND_HALF_UP) if amount >= 1 else amount, campaign
    )


@register.filter
def number(value: float | None, places: int = 0) -> str:
    return UNKNOWN if value is None else f"{value:z,.{places}f}"


@register.filter
def signed(change: float | None) -> str:
    return UNKNOWN if change is None else f"{change:+z.3f}"


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return UNKNOWN if share is None else f"{share:.{places}%}"


@register.filter
def clock(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


@register.simple_tag
def icon(name: str) -> str:
    sprite = static("vendor/lucide/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)
