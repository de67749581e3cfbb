from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.errors import Missing
from annotation.models.campaigns import Role
from annotation.models.uploads import MAX_UPLOAD_NAME_LENGTH, Upload
from annotation.services import uploads


class UploadSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class NewUploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True, max_length=MAX_UPLOAD_NAME_LENGTH)
    name = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_UPLOAD_NAME_LENGTH,
        help_text="Its path in your folder, from which a video takes its id. By default, the file's name.",
    )


class Uploads(ListModelMixin, CampaignView):
    roles = (Role.ADMIN,)
    parser_classes = [MultiPartParser]
    serializer_class = UploadSerializer
    queryset = Upload.objects.none()

    def get_queryset(self) -> QuerySet[Upload]:
        return self.campaign.uploads.all()

    def get(self, request: Request, slug: str) -> Any:
        """The files that are waiting to be imported."""
        return self.list(request)

    @extend_schema(request=NewUploadSerializer, responses={201: UploadSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Send a table, features or a video, to wait for the next import."""
        sent = self.parse(NewUploadSerializer)
        upload = uploads.receive(self.campaign, sent.get("name") or sent["file"].name, sent["file"])
        return Response(UploadSerializer(upload).data, 201)

    @extend_schema(operation_id="campaigns_uploads_clear", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Remove every waiting file."""
        uploads.remove(self.campaign, self.get_queryset())
        return Response(status=204)


class OneUpload(CampaignView):
    roles = (Role.ADMIN,)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove a waiting file."""
        if not (upload := self.campaign.uploads.filter(pk=id)).exists():
            raise Missing("No such file is waiting.")
        uploads.remove(self.campaign, upload)
        return Response(status=204)
