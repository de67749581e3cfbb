import unicodedata
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.api.data.imports import TallySerializer
from annotation.models.campaigns import Role
from annotation.models.catalogue import MAX_ID_LENGTH
from annotation.services.imports.appending import append_records

MAX_RECORDS = 10_000


class IdField(serializers.CharField):
    """In the Unicode form that an import gives ids."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_ID_LENGTH, **options)

    def to_internal_value(self, data: Any) -> str:
        return unicodedata.normalize("NFC", super().to_internal_value(data))


class RecordSerializer(serializers.Serializer):
    user_id = IdField()
    video_id = IdField()
    watched = serializers.BooleanField(default=True)


class NewRecordsSerializer(serializers.Serializer):
    records = serializers.ListField(child=RecordSerializer(), max_length=MAX_RECORDS)
    skip_unknown_videos = serializers.BooleanField(default=False)


class AppendedRecordsSerializer(TallySerializer):
    skipped = serializers.IntegerField()


class Records(CampaignView):
    roles = (Role.SERVICE,)

    @extend_schema(request=NewRecordsSerializer, responses={200: AppendedRecordsSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Append records, all or none. Sending them again changes nothing."""
        sent = self.parse(NewRecordsSerializer)
        tally, skipped = append_records(
            self.campaign, sent["records"], skip_unknown=sent["skip_unknown_videos"]
        )
        return Response(vars(tally) | {"skipped": skipped})
