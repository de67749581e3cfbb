from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import (
    BaseSerializer,
    DecimalField,
    Field,
    ListField,
    ListSerializer,
    Serializer,
)

from annotation.errors import Invalid, Missing
from annotation.models.campaigns import Campaign, Member
from annotation.models.money import MONEY_PLACES
from annotation.selectors.campaigns import require_member


def money(**options: Any) -> DecimalField:
    return DecimalField(max_digits=15, decimal_places=MONEY_PLACES, **options)


def _refuse_unknown_fields(field: Field | None, sent: Any, path: str = "") -> None:
    """A misspelt cap or `watched` would otherwise be dropped, and the request would seem to succeed."""
    if isinstance(field, Serializer) and isinstance(sent, dict):
        for name, value in sent.items():
            if name not in field.fields:
                meant = get_close_matches(name, list(field.fields), n=1)
                hint = f"Did you mean {meant[0]}?" if meant else f"The fields are {', '.join(field.fields)}."
                raise Invalid(f"There is no such field. {hint}", field=path + name)
            _refuse_unknown_fields(field.fields[name], value, f"{path}{name}.")
    elif isinstance(field, ListField | ListSerializer) and isinstance(sent, list):
        for index, value in enumerate(sent):
            _refuse_unknown_fields(field.child, value, f"{path}{index}.")


class SignedInView(GenericAPIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def parse(self, serializer: type[BaseSerializer], data: Any = None, **options: Any) -> Any:
        """The request's body, or `data`, validated."""
        parsed = serializer(data=self.request.data if data is None else data, **options)
        if data is None:
            _refuse_unknown_fields(parsed, parsed.initial_data)
        parsed.is_valid(raise_exception=True)
        return parsed.validated_data


class CampaignView(SignedInView):
    """Open to members with one of `roles`; `write_roles`, if given, are needed to change anything."""

    roles: tuple[str, ...]
    write_roles: tuple[str, ...] | None = None
    open_when_archived = False
    member: Member
    campaign: Campaign

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        roles = self.roles if request.method in SAFE_METHODS else self.write_roles or self.roles
        self.member = require_member(request.user, roles, **self.campaign_lookup())
        self.campaign = self.member.campaign
        if request.method not in SAFE_METHODS and not self.open_when_archived:
            self.campaign.require_writable()

    def campaign_lookup(self) -> dict[str, Any]:
        return {"slug": self.kwargs["slug"]}

    def listed(self, rows: QuerySet[Any], serializer: type[BaseSerializer]) -> Response:
        page = serializer(self.paginate_queryset(rows), many=True, context=self.get_serializer_context())
        return self.get_paginated_response(page.data)

    def one_of(self, rows: QuerySet[Any], **lookup: Any) -> Any:
        if (found := rows.filter(**lookup).first()) is None:
            raise Missing(f"This campaign has no such {rows.model._meta.verbose_name}.")
        return found

    def download(self, content: Iterator[bytes], content_type: str, name: str) -> StreamingHttpResponse:
        disposition = content_disposition_header(True, f"{self.campaign.slug}-{name}") or ""
        return StreamingHttpResponse(content, content_type, headers={"Content-Disposition": disposition})
