from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView, money
from annotation.api.tagging.serializers import AnnotationHistorySerializer, AnnotationSerializer
from annotation.models.campaigns import Role
from annotation.models.catalogue import Video
from annotation.models.tags import Annotation
from annotation.selectors import annotations, media, workbench


class ComingVideoSerializer(serializers.Serializer):
    video_id = serializers.CharField(source="external_id")
    title = serializers.CharField()
    duration = serializers.FloatField(allow_null=True)
    poster_url = serializers.SerializerMethodField()

    def get_poster_url(self, video: Video) -> str | None:
        link = media.links(video)["poster_url"]
        return link and self.context["request"].build_absolute_uri(link)


class WorkbenchSerializer(serializers.Serializer):
    videos = serializers.IntegerField(help_text="Tagged by you.")
    videos_today = serializers.IntegerField()
    seconds = serializers.FloatField()
    earned = money()
    batch_done = serializers.IntegerField(help_text="Queries since the last round began.")
    batch_size = serializers.IntegerField()
    coming = ComingVideoSerializer(many=True, help_text="Yours next, unless others take them first.")


class Workbench(CampaignView):
    roles = (Role.ANNOTATOR,)
    serializer_class = WorkbenchSerializer

    def get(self, request: Request, slug: str) -> Response:
        """Your count, time and earnings, the batch's progress and the coming videos."""
        state = vars(workbench.tally(self.member)) | {
            "batch_done": workbench.batch_progress(self.campaign),
            "batch_size": self.campaign.batch_size,
            "coming": workbench.coming_videos(self.member),
        }
        return Response(self.get_serializer(state).data)


class OwnAnnotations(ListModelMixin, CampaignView):
    roles = (Role.ANNOTATOR,)
    serializer_class = AnnotationSerializer
    queryset = Annotation.objects.none()
    ordering = "-pk"

    def get_queryset(self) -> QuerySet[Annotation]:
        return annotations.in_full(workbench.own_annotations(self.member))

    def get(self, request: Request, slug: str) -> Response:
        """Your annotations, newest first. To correct one, submit other tags on its claim."""
        return self.list(request)


class OwnAnnotation(CampaignView):
    roles = (Role.ANNOTATOR,)
    serializer_class = AnnotationHistorySerializer

    @extend_schema(responses=AnnotationHistorySerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """One of your annotations, with every version of its tags."""
        found = annotations.with_history(workbench.own_annotations(self.member), id)
        return Response(self.get_serializer(found).data)
