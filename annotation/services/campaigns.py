"""Making a campaign and changing its settings."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import slugify

from annotation.errors import Conflict, Invalid
from annotation.learning.choices import check_learning_settings
from annotation.models.campaigns import Campaign, Member, Role
from annotation.models.money import format_money
from annotation.selectors import budget
from annotation.services import audit, batches, claims, queue
from annotation.services.locking import locked

SETTINGS = (
    "name",
    "guidelines",
    "currency",
    "max_queries",
    "max_spend",
    "daily_max_queries",
    "daily_max_spend",
    "annotator_max_queries",
    "annotator_max_spend",
    "cost_per_video",
    "cost_per_minute",
    "batch_size",
    "evaluation_size",
    "claim_minutes",
    "model",
    "model_options",
    "strategy",
    "cost_aware",
    "random_share",
    "visual_encoder",
    "text_encoder",
    "target_auc",
    "stop_when_flat",
    "closed_vocabulary",
    "review_share",
    "overlap_share",
    "gold_share",
    "gold_threshold",
)
RERANKING = {"cost_per_video", "cost_per_minute", "cost_aware"}
RETRAINING = {"model", "model_options", "strategy", "text_encoder"}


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


def configure(campaign: Campaign, wanted: Mapping[str, Any], actor: User | None = None) -> Campaign:
    """Apply all of the settings or none of them."""
    with locked(campaign.pk) as campaign:
        before = {name: getattr(campaign, name) for name in SETTINGS}
        for name, value in wanted.items():
            if name not in SETTINGS:
                raise Invalid("There is no such setting.", field=name)
            setattr(campaign, name, value)
        _clean(campaign, list(wanted))
        changed = {
            name: (old, getattr(campaign, name))
            for name, old in before.items()
            if getattr(campaign, name) != old
        }
        if not changed:
            return campaign
        _check(campaign)
        campaign.save(update_fields=changed)
        summary = "; ".join(_describe(name, *values) for name, values in changed.items())
        audit.record(campaign, actor, "settings_changed", summary, **changed)
        if RERANKING & changed.keys():
            queue.rerank(campaign)
        if RETRAINING & changed.keys() and campaign.active_round_id:
            batches.start_round(campaign)
        batches.start_round_if_due(campaign)
        return campaign


def set_state(campaign: Campaign, state: Campaign.State, actor: User | None, reason: str = "") -> Campaign:
    """Pausing stops new claims; work in hand is still taken and paid."""
    with locked(campaign.pk) as campaign:
        if campaign.state != state:
            campaign.state, campaign.pause_reason = state, reason
            campaign.save(update_fields=["state", "pause_reason"])
            verb = "Resumed" if state == Campaign.State.OPEN else state.label
            audit.record(campaign, actor, f"campaign_{state}", f"{verb} the campaign. {reason}".strip())
        return campaign


def _clean(campaign: Campaign, names: list[str]) -> None:
    for name in names:
        field: Any = Campaign._meta.get_field(name)
        value = getattr(campaign, name)
        try:
            if value is None and not field.null:
                raise ValidationError("This setting needs a value.")
            setattr(campaign, name, field.clean(value, campaign))
        except ValidationError as error:
            raise Invalid(" ".join(error.messages), field=name) from None


def _check(campaign: Campaign) -> None:
    check_learning_settings(campaign)
    if campaign.cost_per_video + campaign.cost_per_minute <= 0:
        raise Invalid(
            "A video must cost something: set a cost per video or per minute.", field="cost_per_video"
        )
    cap = budget.total_cap(campaign, claims.expire_overdue(campaign))
    used = cap.paid + cap.reserved
    if campaign.max_queries is not None and campaign.max_queries < used.queries:
        raise Invalid(f"{used.queries:,} queries are paid or reserved already.", field="max_queries")
    if campaign.max_spend is not None and campaign.max_spend < used.money:
        raise Invalid(
            f"{format_money(used.money, campaign.currency)} is paid or reserved already.", field="max_spend"
        )


def _describe(name: str, old: Any, new: Any) -> str:
    label = name.replace("_", " ").capitalize()
    if name == "guidelines":
        return f"{label} edited"
    return f"{label}: {show_setting(old)} → {show_setting(new)}"


def show_setting(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Decimal):
        return format_money(value)
    return "not set" if value in (None, "", {}) else str(value)
