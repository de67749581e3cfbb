from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotation.api.base import money
from annotation.api.manage.base import AdminView
from annotation.api.paging import Paging
from annotation.models.catalogue import MAX_ID_LENGTH, Video
from annotation.models.queue import Claim
from annotation.selectors import catalogue as videos
from annotation.selectors import media
from annotation.services import catalogue

MOST_AT_ONCE = 1000


class CatalogueVideoSerializer(serializers.Serializer):
    video_id = serializers.CharField(source="external_id")
    title = serializers.CharField()
    description = serializers.CharField()
    duration = serializers.FloatField(allow_null=True)
    status = serializers.SerializerMethodField(
        help_text="queued, claimed, tagged, excluded, preparing or failed."
    )
    exclusion = serializers.CharField(help_text="Why it is excluded: admin, unplayable or unsuitable.")
    pinned = serializers.BooleanField()
    evaluation = serializers.BooleanField(source="held_out")
    records = serializers.IntegerField(source="frequency")
    inconsistency = serializers.FloatField(allow_null=True)
    score = serializers.FloatField(source="priority")
    price = money()
    cost = money(allow_null=True, help_text="Its own cost, which overrules the campaign's rates.")
    tags = serializers.SerializerMethodField()
    poster_url = serializers.SerializerMethodField()
    media_url = serializers.SerializerMethodField()

    def get_status(self, video: Video) -> str:
        return videos.status(video)

    def get_tags(self, video: Video) -> list[str]:
        return videos.tag_names(video)

    @extend_schema_field(serializers.CharField(allow_null=True))
    def get_poster_url(self, video: Video) -> str | None:
        return self._link(video, "poster_url")

    @extend_schema_field(serializers.CharField(allow_null=True))
    def get_media_url(self, video: Video) -> str | None:
        return self._link(video, "media_url")

    def _link(self, video: Video, name: str) -> str | None:
        path = media.links(video)[name]
        return path and self.context["request"].build_absolute_uri(path)


class CataloguePageSerializer(serializers.Serializer):
    results = CatalogueVideoSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class CatalogueQuerySerializer(serializers.Serializer):
    show = serializers.ChoiceField(list(videos.FILTERS), default="all")
    search = serializers.CharField(
        max_length=300, allow_blank=True, default="", help_text="Words of the id, title or description."
    )
    tag = serializers.CharField(max_length=300, allow_blank=True, default="")
    cursor = serializers.CharField(
        max_length=MAX_ID_LENGTH, allow_blank=True, trim_whitespace=False, default=""
    )
    limit = serializers.IntegerField(min_value=1, max_value=Paging.max_page_size, default=Paging.page_size)


class VideoIdsSerializer(serializers.Serializer):
    video_ids = serializers.ListField(
        child=serializers.CharField(max_length=MAX_ID_LENGTH, trim_whitespace=False),
        min_length=1,
        max_length=MOST_AT_ONCE,
    )


class VideoChangesSerializer(VideoIdsSerializer):
    pinned = serializers.BooleanField(required=False, help_text="Pinned videos go to the front of the queue.")
    excluded = serializers.BooleanField(required=False)
    cost = money(required=False, allow_null=True, help_text="Null goes back to the campaign's rates.")


class OpenClaimSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    video_id = serializers.CharField(source="video.external_id")
    annotator = serializers.CharField(source="annotator.username")
    price = money()
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()


class Catalogue(AdminView):
    pagination_class: Any = None

    @extend_schema(
        operation_id="catalogue_list",
        parameters=[CatalogueQuerySerializer],
        responses=CataloguePageSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        """Search and filter the videos."""
        page = videos.video_page(self.campaign, **self.parse(CatalogueQuerySerializer, request.query_params))
        following = page.next_cursor and replace_query_param(
            request.build_absolute_uri(), "cursor", page.next_cursor
        )
        answer = {"results": page.videos, "next": following}
        return Response(CataloguePageSerializer(answer, context={"request": request}).data)

    @extend_schema(request=VideoChangesSerializer, responses={204: None})
    def patch(self, request: Request, slug: str) -> Response:
        """Pin or exclude videos, or give them a cost of their own."""
        changes = self.parse(VideoChangesSerializer)
        catalogue.change(self.campaign, changes.pop("video_ids"), self.user, **changes)
        return Response(status=204)


class CatalogueVideo(AdminView):
    @extend_schema(responses=CatalogueVideoSerializer)
    def get(self, request: Request, slug: str, video_id: str) -> Response:
        """One video, with its status, score and tags."""
        video = videos.one_video(self.campaign, external_id=video_id)
        return Response(CatalogueVideoSerializer(video, context={"request": request}).data)


class VideoDeletions(AdminView):
    @extend_schema(request=VideoIdsSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Delete videos and their records. Annotated, claimed and evaluation videos can only be excluded."""
        catalogue.delete(self.campaign, self.parse(VideoIdsSerializer)["video_ids"], self.user)
        return Response(status=204)


class OpenClaims(AdminView):
    @extend_schema(responses=OpenClaimSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Who is tagging what."""
        held = self.campaign.claims.filter(state=Claim.State.OPEN).select_related("video", "annotator")
        return self.listed(held, OpenClaimSerializer)


class OpenClaim(AdminView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Release anyone's claim, which frees the video and the money reserved for it."""
        catalogue.release(self.campaign, id, self.user)
        return Response(status=204)
