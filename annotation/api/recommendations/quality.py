from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import CampaignView
from annotation.api.recommendations.serializers import (
    ComparisonJobSerializer,
    MethodComparisonSerializer,
    ServingModelSerializer,
)
from annotation.errors import Conflict
from annotation.models.campaigns import Role
from annotation.models.relevance import MethodComparison
from annotation.selectors.recommendations import newest_model
from annotation.services import jobs


class ModelInUse(CampaignView):
    roles = (Role.SERVICE, Role.ANALYST)

    @extend_schema(responses=ServingModelSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The model that answers now: what it learned from, and its recall@20 beside most-popular."""
        return Response(ServingModelSerializer(newest_model(self.campaign)).data)


class Methods(CampaignView):
    roles = (Role.ANALYST,)

    @extend_schema(responses=MethodComparisonSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """hit@k and recall@k of each relevance method on held-out videos, from the last comparison."""
        if (comparison := MethodComparison.objects.filter(campaign=self.campaign).first()) is None:
            raise Conflict("The methods have not been compared yet. POST here to start.", code="not_compared")
        return Response(MethodComparisonSerializer(comparison).data)

    @extend_schema(request=None, responses={202: ComparisonJobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Compare the relevance methods on the campaign as it is now, in the background."""
        return Response(ComparisonJobSerializer(jobs.enqueue(self.campaign, "relevance")).data, 202)
