from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from rest_framework.request import Request

from annotation.api.base import SignedInView
from annotation.errors import Forbidden
from annotation.models.campaigns import Campaign, Role
from annotation.models.jobs import Job
from annotation.models.queue import Claim
from annotation.selectors.health import live_processes

CAMPAIGN_GAUGES = {
    "queries": ("queries", "Paid annotations"),
    "max_queries": ("max_queries", "The budget in queries"),
    "spent": ("spent", "Money paid"),
    "max_spend": ("max_spend", "The budget in money"),
    "auc": ("active_round__auc", "AUC of the round in use"),
    "round_seconds": ("active_round__seconds", "How long the round in use took"),
}


def _gauge(name: str, meaning: str, labels: list[str], rows: Any) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"tagworth_{name}", meaning, labels=labels)
    for *values, amount in rows:
        if amount is not None:
            family.add_metric(values, float(amount))
    return family


@dataclass
class StateCollector(Collector):
    campaign_ids: list[int]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        campaigns = Campaign.objects.filter(pk__in=self.campaign_ids)
        for name, (field, meaning) in CAMPAIGN_GAUGES.items():
            yield _gauge(name, meaning, ["campaign"], campaigns.values_list("slug", field))
        held = Claim.objects.filter(campaign__in=self.campaign_ids, state=Claim.State.OPEN)
        yield _gauge(
            "open_claims",
            "Videos in hand",
            ["campaign"],
            held.values_list("campaign__slug").annotate(Count("pk")),
        )
        jobs = Job.objects.filter(campaign__in=self.campaign_ids).exclude(state=Job.State.DONE)
        by_state = jobs.values_list("campaign__slug", "kind", "state").annotate(Count("pk"))
        yield _gauge("jobs", "Jobs that are not done", ["campaign", "kind", "state"], by_state)
        yield _gauge("processes", "Live workers and sweepers", ["process"], live_processes().items())


class Metrics(SignedInView):
    @extend_schema(responses={(200, "text/plain"): str})
    def get(self, request: Request) -> HttpResponse:
        """Prometheus metrics: this web process, the workers, and the campaigns that you are an analyst of."""
        visible = [
            member.campaign_id for member in self.user.memberships.all() if member.has_any(Role.ANALYST)
        ]
        if not visible:
            raise Forbidden("This needs the analyst role in some campaign.")
        body = generate_latest() + generate_latest(StateCollector(visible))
        return HttpResponse(body, content_type="text/plain; version=0.0.4; charset=utf-8")
