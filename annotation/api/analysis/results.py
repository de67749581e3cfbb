from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.analysis.rounds import RoundSerializer
from annotation.api.base import CampaignView
from annotation.models.campaigns import Role
from annotation.selectors.forecast import MOST_QUERIES
from annotation.selectors.results import Results


class AnswerSerializer(serializers.Serializer):
    code = serializers.ChoiceField(["yes", "no", "unclear", "too_early", "waiting"])
    headline = serializers.CharField()
    detail = serializers.CharField()


class EvaluationProgressSerializer(serializers.Serializer):
    videos = serializers.IntegerField()
    missing = serializers.IntegerField(help_text="Neither tagged nor dropped yet.")


class TagFrequencySerializer(serializers.Serializer):
    tag = serializers.CharField()
    videos = serializers.IntegerField()


class DayOfWorkSerializer(serializers.Serializer):
    day = serializers.DateField()
    queries = serializers.IntegerField()
    annotators = serializers.IntegerField()


class OutlookSerializer(serializers.Serializer):
    flat_rounds = serializers.IntegerField(help_text="Rounds in a row, up to the last, with no clear gain.")
    plateaued = serializers.BooleanField(help_text="Gains have flattened, by the rule of the automatic stop.")
    videos_left = serializers.IntegerField()
    tags_in_use = serializers.IntegerField()
    top_tags = TagFrequencySerializer(many=True)
    days = DayOfWorkSerializer(many=True)
    seconds_per_query = serializers.FloatField(allow_null=True)


class ResultsSerializer(serializers.Serializer):
    working = AnswerSerializer(help_text="Is it working?")
    spend_more = AnswerSerializer(help_text="Should we spend more?")
    evaluation = EvaluationProgressSerializer()
    round = RoundSerializer(
        source="measured", allow_null=True, help_text="The round that the answers rest on."
    )
    outlook = OutlookSerializer(allow_null=True, help_text="As of the latest round.")


class ForecastQuerySerializer(serializers.Serializer):
    queries = serializers.IntegerField(
        min_value=1, max_value=MOST_QUERIES, required=False, help_text="One batch if not given."
    )
    target = serializers.FloatField(
        min_value=0.5, max_value=1, required=False, help_text="The campaign's target AUC if not given."
    )


class ProspectSerializer(serializers.Serializer):
    queries = serializers.IntegerField(help_text="From now, and no more than the videos left allow.")
    cost = serializers.FloatField(help_text="An estimate, from the prices along today's queue.")
    gain = serializers.FloatField(help_text="In AUC, over the latest round.")
    gain_low = serializers.FloatField(help_text="The 90% interval of the gain.")
    gain_high = serializers.FloatField()
    auc = serializers.FloatField()


class TargetCostSerializer(serializers.Serializer):
    auc = serializers.FloatField()
    reached = serializers.BooleanField()
    at_best = ProspectSerializer(allow_null=True)
    expected = ProspectSerializer(allow_null=True, help_text="Null if tagging every video would fall short.")
    at_worst = ProspectSerializer(allow_null=True)


class ForecastSerializer(serializers.Serializer):
    available = serializers.BooleanField()
    detail = serializers.CharField(help_text="The forecast in a sentence, or why there is none.")
    next_queries = ProspectSerializer(allow_null=True)
    rest_of_budget = ProspectSerializer(allow_null=True)
    every_video = ProspectSerializer(allow_null=True)
    target = TargetCostSerializer(allow_null=True)


class Summary(CampaignView):
    roles = (Role.ANALYST,)

    @extend_schema(responses=ResultsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Whether tagging is working and worth more money, with tag frequencies and throughput."""
        return Response(ResultsSerializer(Results(self.campaign)).data)


class Forecasts(CampaignView):
    roles = (Role.ANALYST,)

    @extend_schema(parameters=[ForecastQuerySerializer], responses=ForecastSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What further queries, or the rest of the budget, should bring, and what a target AUC would cost."""
        asked: dict[str, Any] = self.parse(ForecastQuerySerializer, request.query_params)
        return Response(ForecastSerializer(Results(self.campaign).ask(**asked)).data)
