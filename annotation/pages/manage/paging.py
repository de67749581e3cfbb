from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

PAGE_SIZE = 30
MAX_PAGE_DIGITS = 7


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    newer: int | None
    older: int | None


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> Page:
    """Django's paginator would count all the rows."""
    text = request.GET.get("page", "")
    number = max(int(text), 1) if text.isdecimal() and len(text) <= MAX_PAGE_DIGITS else 1
    found = list(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE + 1])
    return Page(found[:PAGE_SIZE], number - 1 or None, number + 1 if len(found) > PAGE_SIZE else None)
