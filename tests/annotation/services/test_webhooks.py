import base64
import hashlib
import hmac
import json
from http.server import BaseHTTPRequestHandler

import pytest
from django.utils import timezone

from annotation.models.jobs import Job
from annotation.models.rounds import Round
from annotation.models.webhooks import Webhook
from annotation.services import campaigns, job_runner, sweeper
from tests.support.factories import make_campaign, make_member, tag_next
from tests.support.servers import http_server

pytestmark = pytest.mark.django_db


@pytest.fixture
def receiver(settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True

    class Receiver(BaseHTTPRequestHandler):
        received, status = [], 204

        def do_POST(self):
            self.received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(self.status)
            self.end_headers()

    with http_server(Receiver) as Receiver.url:
        yield Receiver


@pytest.fixture
def admin(receiver, api):
    member = make_member(make_campaign([1] * 12, max_queries=10), "admin")
    body = {"url": receiver.url, "events": Webhook.Event.values}
    assert (
        api(member).post(f"/api/v1/campaigns/{member.campaign.slug}/webhooks/", body, "json").status_code
        == 201
    )
    return member


def deliver():
    sweeper.sweep()
    Job.objects.update(run_after=timezone.now())
    job_runner.work(kind="webhook")


def events(receiver):
    return [json.loads(body)["type"] for _, body in receiver.received]


def finish_round(campaign):
    Round.objects.create(campaign=campaign, number=1, queries=0, spent=0, auc=0.7)


def test_a_round_is_announced_once_and_signed(receiver, admin):
    finish_round(admin.campaign)
    deliver(), deliver()
    [(headers, body)] = receiver.received
    assert json.loads(body)["data"]["auc"] == 0.7
    key = base64.b64decode(Webhook.objects.get().secret.split("_", 1)[1])
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = base64.b64encode(hmac.new(key, signed, hashlib.sha256).digest()).decode()
    assert headers["webhook-signature"] == f"v1,{expected}"


def test_the_budget_is_announced_as_low_then_spent_and_again_after_a_top_up(receiver, admin):
    for _ in range(10):
        tag_next(admin), deliver()
    assert events(receiver) == ["budget.low", "budget.spent"]
    campaigns.configure(admin.campaign, {"max_queries": 12})
    deliver()
    tag_next(admin), tag_next(admin), deliver()
    assert events(receiver)[2:] == ["budget.spent"]


def test_a_failed_job_is_announced(receiver, admin):
    Job.objects.create(campaign=admin.campaign, kind="round", state="failed", finished_at=timezone.now())
    deliver(), deliver()
    assert events(receiver) == ["job.failed"]


def test_a_delivery_is_repeated_under_one_id_until_it_is_taken(receiver, admin):
    finish_round(admin.campaign)
    receiver.status = 500
    deliver()
    assert Webhook.objects.get().last_error == "The receiver answered 500."
    receiver.status = 200
    deliver(), deliver()
    first, second = (headers["webhook-id"] for headers, _ in receiver.received)
    assert first == second


def test_a_private_address_is_refused_unless_the_operator_allows_it(receiver, admin, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = False
    finish_round(admin.campaign)
    deliver()
    assert not receiver.received
    assert "private address" in Webhook.objects.get().last_error
