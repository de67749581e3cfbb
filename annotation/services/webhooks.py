"""Telling other systems what happened, signed as the Standard Webhooks specification describes.

Events are read off the database by the sweeper, so a crash cannot lose one.
"""

import base64
import hmac
import json
import secrets
import time
from collections.abc import Iterator
from decimal import Decimal
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Max
from django.utils import timezone

from annotation import addresses
from annotation.errors import Conflict, Invalid
from annotation.models.campaigns import Campaign
from annotation.models.jobs import Job
from annotation.models.webhooks import Webhook
from annotation.selectors import budget
from annotation.selectors.queue import lowest_price
from annotation.services import audit, jobs
from annotation.services.job_runner import Run, TryAgain
from annotation.services.locking import locked

SECRET_PREFIX = "whsec_"
MAX_WEBHOOKS = 20
DELIVERY_SECONDS = 10
LOW_BUDGET_SHARE = Decimal("0.1")


def create(campaign: Campaign, url: str, events: list[str], actor: User) -> Webhook:
    try:
        host = addresses.parse(url).host
    except addresses.AddressRefused as refusal:
        raise Invalid(str(refusal), field="url") from None
    with locked(campaign.pk) as campaign:
        if campaign.webhooks.count() >= MAX_WEBHOOKS:
            raise Conflict(f"A campaign can have at most {MAX_WEBHOOKS} webhooks.")
        audit.record(campaign, actor, "webhook_added", f"Added a webhook to {host}")
        return Webhook.objects.create(
            campaign=campaign,
            url=url,
            events=sorted(set(events)),
            secret=SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode(),
            told_round=campaign.rounds.aggregate(last=Max("pk", default=0))["last"],
        )


def delete(webhook: Webhook, actor: User) -> None:
    with locked(webhook.campaign_id) as campaign:
        audit.record(
            campaign, actor, "webhook_removed", f"Removed a webhook to {addresses.parse(webhook.url).host}"
        )
        webhook.delete()


def send(webhook: Webhook, event: str, data: dict[str, Any]) -> None:
    message = {"type": event, "timestamp": timezone.now(), "data": {"campaign": webhook.campaign.slug} | data}
    payload = {"webhook": webhook.pk, "body": json.dumps(message, cls=DjangoJSONEncoder)}
    jobs.enqueue(webhook.campaign, "webhook", key=f"msg_{uuid4().hex}", payload=payload)


def announce_news(campaign: Campaign) -> None:
    """Call it under the lock."""
    for webhook in campaign.webhooks.all():
        if news := list(_take_news(campaign, webhook)):
            webhook.save(update_fields=["told_round", "told_failures_until", "told_budget"])
        for event, data in news:
            if event in webhook.events:
                send(webhook, event, data)


def run_job(run: Run) -> None:
    webhook = Webhook.objects.filter(pk=run.job.payload["webhook"]).first()
    if webhook is None:
        return
    error = ""
    try:
        _post(webhook, run.job.key, run.job.payload["body"])
    except addresses.RequestFailed as failure:
        error = str(failure)
        raise (Invalid if isinstance(failure, addresses.AddressRefused) else TryAgain)(error) from None
    finally:
        Webhook.objects.filter(pk=webhook.pk).update(last_attempt_at=timezone.now(), last_error=error)


def _post(webhook: Webhook, message_id: str, body: str) -> None:
    now = str(int(time.time()))
    key = base64.b64decode(webhook.secret.removeprefix(SECRET_PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{message_id}.{now}.{body}".encode(), "sha256")).decode()
    with addresses.guarded_request(
        webhook.url,
        allow_private=settings.ALLOW_PRIVATE_ADDRESSES,
        seconds=DELIVERY_SECONDS,
        method="POST",
        body=body.encode(),
        headers={
            "Content-Type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{signature}",
        },
    ) as response:
        if response.status // 100 != 2:
            raise addresses.RequestFailed(f"The receiver answered {response.status}.")


def _take_news(campaign: Campaign, webhook: Webhook) -> Iterator[tuple[str, dict[str, Any]]]:
    rounds = campaign.rounds.filter(pk__gt=webhook.told_round).order_by("pk")
    for finished in rounds.values("pk", "number", "queries", "spent", "auc"):
        webhook.told_round = finished.pop("pk")  # type: ignore[misc]
        yield Webhook.Event.ROUND_FINISHED, dict(finished)
    failed = campaign.jobs.filter(state=Job.State.FAILED, finished_at__gt=webhook.told_failures_until)
    # A receiver that is down would otherwise be told of its own failures for ever.
    for job in failed.exclude(kind="webhook").order_by("finished_at"):
        webhook.told_failures_until = job.finished_at or timezone.now()
        yield Webhook.Event.JOB_FAILED, {"id": job.pk, "kind": job.kind, "error": job.error}
    if (state := _budget_state(campaign)) != webhook.told_budget:
        webhook.told_budget = state
        yield (
            state,
            {name: getattr(campaign, name) for name in ("queries", "max_queries", "spent", "max_spend")},
        )


def _budget_state(campaign: Campaign) -> str:
    left = budget.total_cap(campaign, held=[]).highest_price()
    buys_nothing = left is not None and left < (lowest_price(campaign) or 0)
    if left == 0 or (buys_nothing and not budget.open_claims(campaign)):
        return Webhook.Event.BUDGET_SPENT
    caps = [(campaign.queries, campaign.max_queries), (campaign.spent, campaign.max_spend)]
    low = any(cap is not None and cap - used <= LOW_BUDGET_SHARE * cap for used, cap in caps)
    return Webhook.Event.BUDGET_LOW if low else ""
