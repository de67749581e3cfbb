from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from annotation.api.base import CampaignView
from annotation.errors import Forbidden
from annotation.models.campaigns import Role
from annotation.selectors.exports import EXPORTS
from annotation.services import exporting
from annotation.tables.writers import FORMATS

CONTENT_TYPES = [kind.partition(";")[0] for _, kind in FORMATS.values()]


class ExportQuerySerializer(serializers.Serializer):
    table = serializers.ChoiceField(list(EXPORTS))
    format = serializers.ChoiceField([*FORMATS, exporting.LABEL_STUDIO], default="csv")


class Export(CampaignView):
    roles = (Role.ANALYST,)

    @extend_schema(
        parameters=[ExportQuerySerializer],
        responses={(200, kind): OpenApiTypes.BINARY for kind in CONTENT_TYPES}
        | {(200, "application/json"): {"type": "array", "items": {"type": "object"}}},
    )
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """Download a table. Analysts get tags, the queue and rounds; the others need an admin."""
        wanted = self.parse(ExportQuerySerializer, request.query_params)
        if not self.member.has_any(role := EXPORTS[wanted["table"]].role):
            raise Forbidden(f"This table needs the {role} role in this campaign.")
        return self.download(*exporting.table_stream(self.campaign, wanted["table"], wanted["format"]))
