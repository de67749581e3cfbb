from decimal import Decimal

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import money
from annotation.api.manage.base import AdminView
from annotation.models.campaigns import MAX_COUNT, MAX_RATE, Campaign
from annotation.selectors import budget, purchases, timings
from annotation.services import campaigns


class UsageSerializer(serializers.Serializer):
    queries = serializers.IntegerField()
    money = money()


class BudgetSerializer(serializers.Serializer):
    max_queries = serializers.IntegerField(allow_null=True)
    max_spend = money(allow_null=True)
    paid = UsageSerializer()
    reserved = UsageSerializer(help_text="By open claims.")
    queries_left = serializers.IntegerField(allow_null=True)
    money_left = money(allow_null=True)


class TopUpSerializer(serializers.Serializer):
    queries = serializers.IntegerField(min_value=0, max_value=MAX_COUNT, allow_null=True, default=None)
    money = money(min_value=Decimal(0), allow_null=True, default=None)


class ImaginedSettingsSerializer(serializers.ModelSerializer):
    class Meta:
        model = Campaign
        fields = ("max_queries", "max_spend", "cost_per_video", "cost_per_minute", "cost_aware")


class PurchaseSerializer(serializers.Serializer):
    videos = serializers.IntegerField(help_text="How many the rest of the budget buys.")
    cost = serializers.DecimalField(max_digits=None, decimal_places=4)
    waiting = serializers.IntegerField(help_text="Untagged videos in all.")


class PreviewSerializer(serializers.Serializer):
    now = PurchaseSerializer()
    after = PurchaseSerializer()


class HourlyRateSerializer(serializers.Serializer):
    hourly_rate = money(min_value=Decimal("0.01"), max_value=MAX_RATE, required=False)


class TimingSerializer(serializers.Serializer):
    length = serializers.FloatField()
    seconds = serializers.FloatField()


class TimeModelSerializer(serializers.Serializer):
    seconds_per_video = serializers.FloatField()
    seconds_per_minute = serializers.FloatField()


class RatesSerializer(serializers.Serializer):
    cost_per_video = serializers.DecimalField(max_digits=None, decimal_places=4)
    cost_per_minute = serializers.DecimalField(max_digits=None, decimal_places=4)


class TaggingTimeSerializer(serializers.Serializer):
    timings = TimingSerializer(many=True)
    fit = TimeModelSerializer(allow_null=True, help_text="Null while there are too few timings.")
    costs = RatesSerializer(
        allow_null=True, help_text="At the hourly rate. Send them to the settings to adopt them."
    )


def _budget(campaign: Campaign) -> Response:
    return Response(BudgetSerializer(budget.total_cap(campaign, budget.open_claims(campaign))).data)


class Budget(AdminView):
    @extend_schema(responses=BudgetSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What is paid, reserved and left. Null means no limit."""
        return _budget(self.campaign)


class TopUps(AdminView):
    @extend_schema(request=TopUpSerializer, responses=BudgetSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add queries, money or both to the budget."""
        given = self.parse(TopUpSerializer)
        return _budget(
            campaigns.top_up(self.campaign, self.user, given["queries"] or 0, given["money"] or Decimal(0))
        )


class Preview(AdminView):
    open_when_archived = True

    @extend_schema(request=ImaginedSettingsSerializer, responses=PreviewSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """How many videos the rest of the budget buys, now and with these settings. It changes nothing."""
        imagined = campaigns.imagine(self.campaign, self.parse(ImaginedSettingsSerializer, partial=True))
        now, after = map(purchases.what_the_rest_buys, (self.campaign, imagined))
        return Response(PreviewSerializer({"now": now, "after": after}).data)


class TaggingTime(AdminView):
    @extend_schema(parameters=[HourlyRateSerializer], responses=TaggingTimeSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The latest tagging times against video length, and the costs that they imply at an hourly rate."""
        rate = self.parse(HourlyRateSerializer, request.query_params).get("hourly_rate")
        measured = timings.latest_timings(self.campaign)
        fit = timings.fit(measured)
        answer = {
            "timings": [{"length": length, "seconds": seconds} for length, seconds in measured],
            "fit": fit,
            "costs": fit.costs(rate) if fit and rate else None,
        }
        return Response(TaggingTimeSerializer(answer).data)
