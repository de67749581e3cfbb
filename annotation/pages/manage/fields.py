"""A campaign's settings as form fields, for templates/manage/field.html."""

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db import models

from annotation.learning.choices import CHOICES
from annotation.models.campaigns import Campaign
from annotation.services.campaigns import SETTINGS

SHARES = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
EXPLAINED = {
    "default": "recommended",
    "paper": "the published method",
    "v2t-star": "a baseline",
    "single-view": "a baseline",
    "mval": "most to learn, most watched (recommended)",
    "frequency": "most watched",
    "uncertainty": "where the model is least sure",
    "siglip": "recommended; downloads weights",
    "dinov2": "downloads weights",
    "inception": "the published method's; downloads weights",
    "stylistic": "colour, light and motion; no download",
    "minilm": "recommended; downloads weights",
    "hashed": "spelling only; no download",
}


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    help: str
    kind: str
    value: Any
    optional: bool
    choices: list[tuple[Any, str]]


def setting_fields(campaign: Campaign) -> dict[str, Field]:
    return {name: _field(campaign, name) for name in SETTINGS}


def plain(amount: Decimal | None) -> str:
    """As one would type it."""
    return "" if amount is None else f"{amount.normalize():f}"


def _field(campaign: Campaign, name: str) -> Field:
    column: Any = Campaign._meta.get_field(name)
    value = getattr(campaign, name)
    choices: list[tuple[Any, str]] = []
    if name in CHOICES:
        kind = "choice"
        choices = [(key, f"{key}: {EXPLAINED[key]}" if key in EXPLAINED else key) for key in CHOICES[name]]
    elif name.endswith(("_share", "_threshold")):
        kind = "choice"
        choices = [(share, f"{share * 100:g}%" if share else "None") for share in sorted({*SHARES, value})]
    elif isinstance(column, models.DecimalField):
        kind, value = "decimal", plain(value)
    elif isinstance(column, models.JSONField):
        kind, value = "json", json.dumps(value) if value else ""
    else:
        kind = {
            "BooleanField": "switch",
            "TextField": "long",
            "CharField": "text",
            "FloatField": "decimal",
        }.get(column.get_internal_type(), "whole")
    return Field(
        name, SETTINGS[name], column.help_text, kind, "" if value is None else value, column.blank, choices
    )
