"""Making a campaign and changing its settings."""

import json
import math
import secrets
from collections.abc import Mapping
from copy import copy
from decimal import Decimal
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from annotation.errors import Conflict, Invalid
from annotation.learning.choices import check_learning_settings
from annotation.models.campaigns import Campaign, Member, Role
from annotation.models.catalogue import Video
from annotation.models.jobs import Job
from annotation.models.money import format_money
from annotation.selectors import budget
from annotation.services import audit, batches, claims, jobs, media, queue
from annotation.services.locking import locked

# Each setting, and what pages and the change log call it.
SETTINGS = {
    "name": "Name",
    "guidelines": "Guidelines",
    "currency": "Currency",
    "max_queries": "Queries in all",
    "max_spend": "Money in all",
    "daily_max_queries": "Queries a day",
    "daily_max_spend": "Money a day",
    "annotator_max_queries": "Queries for one annotator",
    "annotator_max_spend": "Money for one annotator",
    "cost_per_video": "Cost per video",
    "cost_per_minute": "Cost per minute",
    "batch_size": "Batch size",
    "evaluation_size": "Evaluation videos",
    "claim_minutes": "Claim time",
    "model": "Model",
    "model_options": "Model options",
    "strategy": "Strategy",
    "cost_aware": "Weigh cost",
    "random_share": "Random share",
    "visual_encoder": "Visual encoder",
    "text_encoder": "Text encoder",
    "target_auc": "Target AUC",
    "stop_when_flat": "Stop when gains flatten",
    "closed_vocabulary": "Closed vocabulary",
    "review_share": "Review share",
    "overlap_share": "Overlap share",
    "gold_share": "Gold share",
    "gold_threshold": "Lowest gold score",
}
RERANKING = {"cost_per_video", "cost_per_minute", "cost_aware"}
RETRAINING = {"model", "model_options", "strategy", "text_encoder"}
MAX_OPTIONS_LENGTH = 2000
MAX_SLUG_LENGTH = 60


@transaction.atomic
def create(name: str, actor: User | None = None, *, slug: str = "") -> Campaign:
    """One made on the command line, with no actor, goes to the installation's owners."""
    campaign = Campaign(name=name, slug=slug or slugify(name))
    if not campaign.slug:
        raise Invalid(
            f"“{name}” needs a letter from a to z or a digit, to make its address from.", field="name"
        )
    if Campaign.objects.filter(slug=campaign.slug).exists():
        raise Conflict(f"There is a campaign “{campaign.slug}” already.", field="name")
    _clean(campaign, ["name", "slug"])
    campaign.save()
    for admin in [actor] if actor else User.objects.filter(is_superuser=True):
        Member.objects.create(campaign=campaign, user=admin, roles=[Role.ADMIN])
    audit.record(campaign, actor, "campaign_created", "Created the campaign")
    return campaign


def create_named(name: str, actor: User) -> Campaign:
    """For people, who may choose any name: the address is made to fit."""
    slug = slugify(name)[: MAX_SLUG_LENGTH - 5].strip("-") or "campaign"
    if Campaign.objects.filter(slug=slug, members__user=actor, name=name).exists():
        raise Conflict(f"You have a campaign “{name}” already.", field="name")
    taken = Campaign.objects.filter(slug=slug).exists()
    return create(name, actor, slug=f"{slug}-{secrets.token_hex(2)}" if taken else slug)


def imagine(campaign: Campaign, wanted: Mapping[str, Any]) -> Campaign:
    """An unsaved copy with these settings, or the refusal that `configure` would give."""
    imagined = copy(campaign)
    for name, value in wanted.items():
        if name not in SETTINGS:
            raise Invalid("There is no such setting.", field=name)
        setattr(imagined, name, value)
    _clean(imagined, list(wanted))
    _check(imagined)
    return imagined


def configure(campaign: Campaign, wanted: Mapping[str, Any], actor: User | None = None) -> Campaign:
    """Apply all of the settings or none of them."""
    with locked(campaign.pk) as before:
        claims.expire_overdue(before)
        campaign = imagine(before, wanted)
        values = {name: (getattr(before, name), getattr(campaign, name)) for name in wanted}
        if not (changed := {name: (old, new) for name, (old, new) in values.items() if old != new}):
            return campaign
        campaign.require_writable()
        campaign.save(update_fields=changed)
        summary = "; ".join(_describe(name, *values) for name, values in changed.items())
        audit.record(campaign, actor, "settings_changed", summary, **changed)
        if RERANKING & changed.keys():
            reprice(campaign)
        if "visual_encoder" in changed:
            media.follow_encoder_change(campaign)
        if RETRAINING & changed.keys() and campaign.active_round_id:
            batches.start_round(campaign)
        batches.start_round_if_due(campaign)
        return campaign


def reprice(campaign: Campaign, videos: QuerySet[Video] | None = None) -> None:
    """Call it under the lock. The forecast is in money too, so it follows."""
    queue.rerank(campaign, videos)
    if campaign.active_round_id:
        jobs.enqueue(campaign, "analysis")


def top_up(campaign: Campaign, actor: User | None, queries: int = 0, money: Decimal = Decimal(0)) -> Campaign:
    if not (queries or money):
        raise Invalid("Say how many queries or how much money to add.")
    with locked(campaign.pk) as campaign:
        added = []
        for field, cap, amount, words in [
            ("queries", "max_queries", queries, f"{queries:,} queries"),
            ("money", "max_spend", money, format_money(money, campaign.currency)),
        ]:
            if not amount:
                continue
            if getattr(campaign, cap) is None:
                raise Conflict(f"The budget has no limit on {field} to raise.", code="no_limit", field=field)
            setattr(campaign, cap, getattr(campaign, cap) + amount)
            added.append(words)
        _clean(campaign, ["max_queries", "max_spend"])
        campaign.save(update_fields=["max_queries", "max_spend"])
        summary = f"Added {' and '.join(added)} to the budget"
        audit.record(campaign, actor, "budget_topped_up", summary, queries=queries, money=money)
        return campaign


def set_state(campaign: Campaign, state: Campaign.State, actor: User | None, reason: str = "") -> Campaign:
    """Pausing stops new claims; work in hand is still taken and paid. Archiving waits for that work."""
    with locked(campaign.pk) as campaign:
        if campaign.state == state:
            return campaign
        if state == Campaign.State.ARCHIVED and claims.expire_overdue(campaign):
            raise Conflict(
                "Videos are being tagged. Pause the campaign, then wait for the claims or release them.",
                code="claims_open",
            )
        resumed = "Resumed" if state == Campaign.State.OPEN else state.label
        verb = "Restored" if campaign.archived else resumed
        campaign.state, campaign.pause_reason = state, "" if state == Campaign.State.OPEN else reason
        campaign.save(update_fields=["state", "pause_reason"])
        audit.record(campaign, actor, f"campaign_{state}", f"{verb} the campaign{reason and ': '}{reason}")
        return campaign


def retrain(campaign: Campaign, actor: User | None) -> Job:
    with locked(campaign.pk) as campaign:
        if not campaign.record_count:
            raise Conflict(
                "There is nothing to learn from until the campaign has records.", code="no_records"
            )
        audit.record(campaign, actor, "round_requested", "Asked for a round")
        return batches.start_round(campaign)


def _clean(campaign: Campaign, names: list[str]) -> None:
    for name in names:
        field: Any = Campaign._meta.get_field(name)
        value = getattr(campaign, name)
        try:
            if value is None and not field.null:
                raise ValidationError("This setting needs a value.")
            value = field.clean(value, campaign)
            if isinstance(value, float) and math.isnan(value):
                raise ValidationError("Enter a number.")
            setattr(campaign, name, value)
        except ValidationError as error:
            raise Invalid(" ".join(error.messages), field=name) from None


def _check(campaign: Campaign) -> None:
    check_learning_settings(campaign)
    options = json.dumps(campaign.model_options)
    if len(options) > MAX_OPTIONS_LENGTH or "\\u" in options:
        raise Invalid(
            f"Give at most {MAX_OPTIONS_LENGTH:,} characters of plain ASCII.", field="model_options"
        )
    if campaign.cost_per_video + campaign.cost_per_minute <= 0:
        raise Invalid(
            "A video must cost something: set a cost per video or per minute.", field="cost_per_video"
        )
    cap = budget.total_cap(campaign, budget.open_claims(campaign))
    used = cap.paid + cap.reserved
    if campaign.max_queries is not None and campaign.max_queries < used.queries:
        raise Invalid(f"{used.queries:,} queries are paid or reserved already.", field="max_queries")
    if campaign.max_spend is not None and campaign.max_spend < used.money:
        raise Invalid(
            f"{format_money(used.money, campaign.currency)} is paid or reserved already.", field="max_spend"
        )


def _describe(name: str, old: Any, new: Any) -> str:
    label = SETTINGS[name]
    if name == "guidelines":
        return f"{label} edited"
    return f"{label}: {show_setting(old)} → {show_setting(new)}"


def show_setting(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Decimal):
        return format_money(value)
    return "not set" if value in (None, "", {}) else str(value)
