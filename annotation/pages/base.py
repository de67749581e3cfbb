from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_safe

from annotation.errors import Refusal
from annotation.models.campaigns import Member
from annotation.pages.errors import refusal_page
from annotation.selectors.campaigns import require_member

View = Callable[..., HttpResponseBase]
PAGE_SIZE = 30


class CampaignRequest(HttpRequest):
    member: Member


def campaign_page(*roles: str) -> Callable[[View], View]:
    """Check the role, then call `view(request, campaign, ...)`. Pages change things through the API."""

    def decorate(view: View) -> View:
        @require_safe
        @wraps(view)
        def checked(request: CampaignRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            try:
                request.member = require_member(request.user, roles, slug=slug)
                return view(request, request.member.campaign, **kwargs)
            except Refusal as refusal:
                return refusal_page(request, refusal)

        return checked

    return decorate


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> "Page[Any]":
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def asked(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "").strip()
