from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.analysis.rounds import RoundSerializer
from annotation.api.base import CampaignView
from annotation.models.campaigns import Role
from annotation.selectors import comparison
from annotation.services import replay


class ReplayPointSerializer(serializers.Serializer):
    tagged = serializers.IntegerField()
    cost = serializers.FloatField()
    auc = serializers.FloatField()


class ReplayCurveSerializer(serializers.Serializer):
    strategy = serializers.CharField()
    mean_auc = serializers.FloatField(help_text="Over the whole way from no tags to all of them.")
    points = ReplayPointSerializer(many=True)


class SavingSerializer(serializers.Serializer):
    strategy = serializers.CharField()
    auc = serializers.FloatField(help_text="What random picks reach halfway through the unbiased videos.")
    share = serializers.FloatField(
        help_text="How much less the strategy spent to reach it; negative if more."
    )
    share_low = serializers.FloatField()
    share_high = serializers.FloatField()


class ReplaySerializer(serializers.Serializer):
    state = serializers.CharField(help_text="none, running, done or failed.")
    error = serializers.CharField()
    played = serializers.IntegerField()
    planned = serializers.IntegerField()
    created_at = serializers.DateTimeField(allow_null=True)
    cost_aware = serializers.BooleanField(help_text="Strategies are judged per cost; otherwise per video.")
    tagged_videos = serializers.IntegerField()
    unbiased_videos = serializers.IntegerField(help_text="Picked at random, or imported with their tags.")
    noise = serializers.FloatField(allow_null=True, help_text="Differences in AUC below this may be chance.")
    curves = ReplayCurveSerializer(many=True, help_text="Best first. They give an order, not a saving.")
    too_close = serializers.BooleanField(
        help_text="Even the best and the worst differ by less than the noise."
    )
    saving = SavingSerializer(allow_null=True, help_text="Measured on the unbiased videos alone.")


class SideBySideQuerySerializer(serializers.Serializer):
    campaigns = serializers.ListField(
        child=serializers.SlugField(max_length=60),
        max_length=comparison.MOST_CAMPAIGNS,
        default=list,
        help_text="Other campaigns of which you are an analyst.",
    )


class CampaignCurveSerializer(serializers.Serializer):
    slug = serializers.CharField(source="campaign.slug")
    name = serializers.CharField(source="campaign.name")
    rounds = RoundSerializer(many=True, help_text="An even sample, if there are very many.")


class SideBySideSerializer(serializers.Serializer):
    results = CampaignCurveSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class Strategies(CampaignView):
    roles = (Role.ANALYST,)

    @extend_schema(responses=ReplaySerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The latest comparison of strategies, as far as it has got."""
        return Response(ReplaySerializer(comparison.strategy_comparison(self.campaign)).data)

    @extend_schema(request=None, responses={202: ReplaySerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Replay the strategies on the tagged videos, in the background."""
        replay.start(self.campaign)
        return Response(ReplaySerializer(comparison.strategy_comparison(self.campaign)).data, 202)


class SideBySide(CampaignView):
    roles = (Role.ANALYST,)

    @extend_schema(parameters=[SideBySideQuerySerializer], responses=SideBySideSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """This campaign beside others, each by its gain over its own no-tags line."""
        slugs = self.parse(SideBySideQuerySerializer, request.query_params)["campaigns"]
        curves = comparison.side_by_side(self.campaign, comparison.comparable_campaigns(self.user), slugs)
        return Response(SideBySideSerializer({"results": curves, "next": None}).data)
