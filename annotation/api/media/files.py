from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.models.campaigns import Role
from annotation.models.catalogue import Video
from annotation.selectors.media import failures, progress
from annotation.services import media


class MediaProgressSerializer(serializers.Serializer):
    total = serializers.IntegerField()
    playable = serializers.IntegerField()
    pending = serializers.IntegerField()
    failed = serializers.IntegerField()
    to_encode = serializers.IntegerField()
    encoder = serializers.CharField()
    finished = serializers.BooleanField()
    seconds_left = serializers.FloatField(allow_null=True)
    problem = serializers.CharField(allow_blank=True)


class MediaFailureSerializer(serializers.Serializer):
    video_id = serializers.CharField(source="external_id")
    file_name = serializers.CharField(allow_blank=True)
    reason = serializers.CharField(source="media_error")


class MediaProgress(CampaignView):
    roles = (Role.ADMIN,)

    @extend_schema(responses=MediaProgressSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """How many video files are playable and encoded, and the time left for the present step."""
        return Response(MediaProgressSerializer(progress(self.campaign)).data)


class MediaFailures(ListModelMixin, CampaignView):
    roles = (Role.ADMIN,)
    serializer_class = MediaFailureSerializer
    queryset = Video.objects.none()

    def get_queryset(self) -> QuerySet[Video]:
        return failures(self.campaign)

    def get(self, request: Request, slug: str) -> Response:
        """The files that cannot be used, each with its reason."""
        return self.list(request)


class MediaRetry(CampaignView):
    roles = (Role.ADMIN,)

    @extend_schema(request=None, responses={202: MediaProgressSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Try the files that could not be used again, and restart work that has stopped."""
        media.retry_failed(self.campaign, self.user)
        return Response(MediaProgressSerializer(progress(self.campaign)).data, 202)
