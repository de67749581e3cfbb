from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import money
from annotation.api.manage.base import AdminView
from annotation.models.budget import LedgerEntry
from annotation.models.money import MONEY_PLACES
from annotation.selectors import ledger
from annotation.tables.writers import FORMATS

AMOUNT = pa.decimal128(20, MONEY_PLACES)
PAYOUT_COLUMNS = pa.schema(
    {
        "annotator": pa.string(),
        "period": pa.date32(),
        "queries": pa.int64(),
        "reversed": pa.int64(),
        "amount": AMOUNT,
        "currency": pa.string(),
    }
)


class LedgerQuerySerializer(serializers.Serializer):
    since = serializers.DateField(required=False, help_text="The first day.")
    until = serializers.DateField(required=False, help_text="The last day.")
    annotator = serializers.CharField(max_length=150, required=False, allow_blank=True)


class PayoutQuerySerializer(LedgerQuerySerializer):
    by = serializers.ChoiceField(
        ledger.PERIODS, required=False, allow_blank=True, help_text="One line for each."
    )


class LedgerEntrySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    kind = serializers.ChoiceField(LedgerEntry.Kind.values)
    annotator = serializers.CharField(source="annotator.username")
    annotation = serializers.IntegerField(source="annotation_id")
    video_id = serializers.CharField(source="annotation.video.external_id")
    queries = serializers.IntegerField()
    amount = money()
    note = serializers.CharField()


class PayoutSerializer(serializers.Serializer):
    annotator = serializers.CharField()
    period = serializers.DateField(allow_null=True, help_text="Its first day.")
    queries = serializers.IntegerField(help_text="Paid, less reversed.")
    reversed = serializers.IntegerField()
    amount = money()


class PayoutReportSerializer(serializers.Serializer):
    results = PayoutSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class Ledger(AdminView):
    ordering = "-created_at"

    @extend_schema(parameters=[LedgerQuerySerializer], responses=LedgerEntrySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every charge and reversal, newest first."""
        found = ledger.entries(self.campaign, **self.parse(LedgerQuerySerializer, request.query_params))
        return self.listed(ledger.with_details(found), LedgerEntrySerializer)


class PayoutView(AdminView):
    def report(self) -> list[ledger.Payout]:
        wanted = self.parse(PayoutQuerySerializer, self.request.query_params)
        by = wanted.pop("by", "")
        return ledger.payouts(ledger.entries(self.campaign, **wanted), by)


class Payouts(PayoutView):
    @extend_schema(parameters=[PayoutQuerySerializer], responses=PayoutReportSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What each annotator earned in a period."""
        return Response(PayoutReportSerializer({"results": self.report(), "next": None}).data)


class PayoutFile(PayoutView):
    @extend_schema(parameters=[PayoutQuerySerializer], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """The payout report as a CSV file."""
        rows: Iterable[Any] = [(*vars(payout).values(), self.campaign.currency) for payout in self.report()]
        stream, content_type = FORMATS["csv"]
        return self.download(stream(PAYOUT_COLUMNS, rows), content_type, "payouts.csv")
