from typing import Any

from rest_framework import serializers

from annotation.api.base import CampaignView
from annotation.models.campaigns import Role


class AdminView(CampaignView):
    roles = (Role.ADMIN,)


def role_list(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.ChoiceField(Role.values),
        min_length=1,
        max_length=len(Role),
        error_messages={"min_length": "Choose at least one role."},
        **options,
    )
