from decimal import Decimal
from typing import Any

from django.db import models

MONEY_PLACES = 4
SMALLEST_PRICE = Decimal(1).scaleb(-MONEY_PLACES)


def money_field(label: str | None = None, **options: Any) -> Any:
    # Fifteen digits is what SQLite gives back exactly.
    return models.DecimalField(label, max_digits=15, decimal_places=MONEY_PLACES, **options)


def format_money(amount: Decimal | float, currency: str = "") -> str:
    whole, fraction = f"{amount:,.{MONEY_PLACES}f}".split(".")
    return f"{whole}.{fraction.rstrip('0'):0<2} {currency}".strip()
