from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from annotation.models.operations import Heartbeat
from annotation.selectors.health import PROCESSES
from annotation.services import heartbeats
from tests.support.factories import make_campaign, make_member, tag_next

pytestmark = pytest.mark.django_db


def test_readiness_names_a_worker_that_has_gone_quiet(client):
    for process in PROCESSES:
        heartbeats.beat(process)
    assert client.get("/healthz").status_code == 200
    Heartbeat.objects.filter(process="rounds").update(seen_at=timezone.now() - timedelta(minutes=1))
    response = client.get("/healthz")
    assert (response.status_code, response.json()["down"]) == (503, ["rounds"])
    assert client.get("/healthz?only=web").status_code == 200


def test_a_load_balancer_may_probe_by_address_but_gets_nothing_else(client):
    assert client.get("/healthz?only=web", headers={"Host": "web-2:8000"}).status_code == 200
    assert client.get("/sign-in/", headers={"Host": "web-2:8000"}).status_code == 400


def test_metrics_show_only_the_callers_campaigns(api):
    campaign = make_campaign(cost_per_video="0.5")
    make_campaign()
    tag_next(make_member(campaign))
    response = api(make_member(campaign, "analyst")).get("/api/v1/metrics/", HTTP_ACCEPT="text/plain")
    families = {family.name: family.samples for family in text_string_to_metric_families(response.text)}
    assert [(sample.labels, sample.value) for sample in families["tagworth_spent"]] == [
        ({"campaign": campaign.slug}, 0.5)
    ]
    assert "tagworth_request_seconds" in families
