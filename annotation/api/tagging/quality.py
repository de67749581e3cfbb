from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.api.tagging.serializers import tag_list
from annotation.errors import Invalid
from annotation.models.campaigns import Role
from annotation.models.catalogue import MAX_ID_LENGTH, Video
from annotation.selectors import quality
from annotation.services import gold


class AnnotatorQualitySerializer(serializers.Serializer):
    annotator = serializers.CharField(source="member.user.username")
    pause_reason = serializers.CharField(source="member.pause_reason")
    annotations = serializers.IntegerField()
    seconds = serializers.FloatField(allow_null=True, help_text="For one video, on average.")
    accepted = serializers.IntegerField()
    corrected = serializers.IntegerField()
    rejected = serializers.IntegerField()
    suggested_share = serializers.FloatField()
    pairs = serializers.IntegerField()
    agreement = serializers.FloatField(allow_null=True)
    gold_videos = serializers.IntegerField()
    gold_score = serializers.FloatField(allow_null=True)


class DisputeSerializer(serializers.Serializer):
    video_id = serializers.CharField(source="video.external_id")
    agreement = serializers.FloatField()


class AnnotationQualitySerializer(serializers.Serializer):
    overlap_videos = serializers.IntegerField()
    agreement = serializers.FloatField(allow_null=True, help_text="The mean Dice coefficient of pairs.")
    identical_share = serializers.FloatField(allow_null=True)
    disputes = DisputeSerializer(many=True)
    annotators = AnnotatorQualitySerializer(many=True)


class FlaggedVideoSerializer(serializers.Serializer):
    video_id = serializers.CharField(source="external_id")
    title = serializers.CharField()
    reason = serializers.CharField(source="exclusion")
    annotator = serializers.CharField(source="flagged_by", allow_null=True)
    note = serializers.CharField(source="flag_note", allow_null=True)


class GoldVideoSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    video_id = serializers.CharField(source="external_id")
    title = serializers.CharField()
    tags = serializers.SerializerMethodField()

    def get_tags(self, video: Video) -> list[str]:
        return [expected.tag.name for expected in video.gold_tags.all()]


class NewGoldSerializer(serializers.Serializer):
    video_id = serializers.CharField(max_length=MAX_ID_LENGTH)
    tags = tag_list(required=False, help_text="The answer; by default, the tags that the video has.")


class QualityReport(CampaignView):
    roles = (Role.ADMIN,)

    @extend_schema(responses=AnnotationQualitySerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Agreement on overlap videos, and each annotator's reviews and gold score."""
        return Response(AnnotationQualitySerializer(quality.quality(self.campaign)).data)


class VideoList(ListModelMixin, CampaignView):
    roles = (Role.ADMIN,)
    queryset = Video.objects.none()
    ordering = "external_id"


class Flags(VideoList):
    serializer_class = FlaggedVideoSerializer

    def get_queryset(self) -> QuerySet[Video]:
        return quality.flagged_videos(self.campaign)

    def get(self, request: Request, slug: str) -> Response:
        """Videos that annotators reported. Settle one by setting `excluded` in the catalogue."""
        return self.list(request)


class GoldVideos(VideoList):
    serializer_class = GoldVideoSerializer

    def get_queryset(self) -> QuerySet[Video]:
        return quality.gold_videos(self.campaign)

    def get(self, request: Request, slug: str) -> Response:
        """The gold videos and their answers."""
        return self.list(request)

    @extend_schema(request=NewGoldSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Make a video gold, or change its answer."""
        given = self.parse(NewGoldSerializer)
        if (video := self.campaign.videos.filter(external_id=given["video_id"]).first()) is None:
            raise Invalid("This campaign has no such video.", field="video_id")
        return Response(GoldVideoSerializer(gold.make_gold(video, given.get("tags"), self.user)).data)


class GoldVideo(CampaignView):
    roles = (Role.ADMIN,)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Stop using a video as gold. It no longer counts in scores."""
        gold.unmake_gold(self.one_of(self.campaign.videos.filter(gold=True), pk=id), self.user)
        return Response(status=204)
