from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.errors import Missing
from annotation.models.campaigns import Role


class AdminView(CampaignView):
    roles = (Role.ADMIN,)

    def listed(self, rows: QuerySet[Any], serializer: type[serializers.BaseSerializer]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)

    def one_of(self, rows: QuerySet[Any], **lookup: Any) -> Any:
        if (found := rows.filter(**lookup).first()) is None:
            raise Missing(f"This campaign has no such {rows.model._meta.verbose_name}.")
        return found


def role_list(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.ChoiceField(Role.values),
        min_length=1,
        max_length=len(Role),
        error_messages={"min_length": "Choose at least one role."},
        **options,
    )
