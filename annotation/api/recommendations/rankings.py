from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.api.recommendations.serializers import (
    NewViewerSerializer,
    RankingQuerySerializer,
    VideoRankingQuerySerializer,
    VideoRankingSerializer,
    ViewerRankingSerializer,
)
from annotation.errors import Missing
from annotation.models.campaigns import Role
from annotation.selectors import recommendations
from annotation.selectors.recommendation_files import FILE_FORMATS, KINDS, bulk_file


class RankingView(CampaignView):
    roles = (Role.SERVICE, Role.ANALYST)

    def answer(self, found: recommendations.Answer, id_name: str = "video_id") -> Response:
        results = [{id_name: name, "score": score} for _, name, score in found.results]
        return Response({"results": results, "next": None, "model_version": found.model_version})

    def query(self, serializer: type[RankingQuerySerializer]) -> Any:
        return self.parse(serializer, self.request.query_params.dict())


class ViewerRecommendations(RankingView):
    @extend_schema(parameters=[VideoRankingQuerySerializer], responses=VideoRankingSerializer)
    def get(self, request: Request, slug: str, user_id: str) -> Response:
        """The top videos for a viewer, leaving out what they have watched."""
        viewer = recommendations.viewer_named(self.campaign, user_id)
        options = self.query(VideoRankingQuerySerializer)
        return self.answer(recommendations.for_viewer(self.campaign, viewer, **options))


class NewViewerRecommendations(RankingView):
    open_when_archived = True

    @extend_schema(parameters=[VideoRankingQuerySerializer], responses=VideoRankingSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The most watched videos, for a viewer of whom nothing is known."""
        options = self.query(VideoRankingQuerySerializer)
        return self.answer(recommendations.for_new_viewer(self.campaign, [], {}, **options))

    @extend_schema(
        parameters=[VideoRankingQuerySerializer],
        request=NewViewerSerializer,
        responses=VideoRankingSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        """The top videos for a new viewer, from some watched videos or profile fields. Nothing is stored."""
        options = self.query(VideoRankingQuerySerializer)
        sent = self.parse(NewViewerSerializer, partial=True)
        return self.answer(
            recommendations.for_new_viewer(self.campaign, **{"watched": [], "profile": {}} | options | sent)
        )


class SimilarVideos(RankingView):
    @extend_schema(parameters=[VideoRankingQuerySerializer], responses=VideoRankingSerializer)
    def get(self, request: Request, slug: str, video_id: str) -> Response:
        """The videos most relevant to a video, even to one that nobody has watched."""
        video = recommendations.video_named(self.campaign, video_id)
        options = self.query(VideoRankingQuerySerializer)
        return self.answer(recommendations.similar_videos(self.campaign, video, **options))


class LikelyViewers(RankingView):
    @extend_schema(parameters=[RankingQuerySerializer], responses=ViewerRankingSerializer)
    def get(self, request: Request, slug: str, video_id: str) -> Response:
        """The viewers most likely to watch a video, of those who have not."""
        video = recommendations.video_named(self.campaign, video_id)
        found = recommendations.likely_viewers(self.campaign, video, **self.query(RankingQuerySerializer))
        return self.answer(found, "user_id")


class RankingFile(RankingView):
    @extend_schema(
        operation_id="campaigns_recommendations_file",
        parameters=[
            RankingQuerySerializer,
            OpenApiParameter("kind", location="path", enum=list(KINDS)),
            OpenApiParameter("extension", location="path", enum=list(FILE_FORMATS)),
        ],
        responses={(200, content_type): OpenApiTypes.BINARY for content_type in FILE_FORMATS.values()},
    )
    def get(self, request: Request, slug: str, kind: str, extension: str) -> StreamingHttpResponse:
        """One kind of answer for every viewer or video, as a file."""
        if kind not in KINDS or extension not in FILE_FORMATS:
            raise Missing(f"The files are {', '.join(KINDS)}, each as {', '.join(FILE_FORMATS)}.")
        content = bulk_file(self.campaign, kind, extension, **self.query(RankingQuerySerializer))
        return self.download(content, FILE_FORMATS[extension], f"{kind}.{extension}")
