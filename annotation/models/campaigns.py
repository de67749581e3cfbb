from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from annotation.errors import Conflict
from annotation.models.money import money_field

NOT_NEGATIVE = [MinValueValidator(0)]
MAX_RATE = Decimal(1_000_000)
MAX_COUNT = 1_000_000_000
MAX_EVALUATION_SIZE = 100_000


def _share(help_text: str) -> Any:
    return models.FloatField(default=0, validators=[*NOT_NEGATIVE, MaxValueValidator(1)], help_text=help_text)


def _query_cap(help_text: str) -> Any:
    limits = [MaxValueValidator(MAX_COUNT)]
    return models.PositiveIntegerField(null=True, blank=True, validators=limits, help_text=help_text)


def _money_cap(help_text: str) -> Any:
    return money_field(null=True, blank=True, validators=NOT_NEGATIVE, help_text=help_text)


def _rate(default: int, help_text: str) -> Any:
    limits = [*NOT_NEGATIVE, MaxValueValidator(MAX_RATE)]
    return money_field(default=Decimal(default), validators=limits, help_text=help_text)


class Campaign(models.Model):
    """One catalogue with its own viewers, vocabulary, budget, members and models."""

    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        ARCHIVED = "archived"

    slug = models.SlugField(unique=True, max_length=60)
    name = models.CharField(max_length=200, help_text="The name shown on pages.")
    guidelines = models.TextField(blank=True, max_length=20_000, help_text="Shown to annotators.")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    pause_reason = models.CharField(max_length=300, blank=True)
    generated = models.BooleanField(default=False)
    # It has no members any more, and a job is removing its rows.
    deleting = models.BooleanField(default=False, db_default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    currency = models.CharField(max_length=8, blank=True, help_text="Shown beside amounts, such as EUR.")
    max_queries = _query_cap("The most paid annotations in all.")
    max_spend = _money_cap("The most money in all.")
    daily_max_queries = _query_cap("The most paid annotations in one day.")
    daily_max_spend = _money_cap("The most money in one day.")
    annotator_max_queries = _query_cap("The most paid annotations by one annotator.")
    annotator_max_spend = _money_cap("The most money to one annotator.")
    cost_per_video = _rate(1, "Paid for each video.")
    cost_per_minute = _rate(0, "Paid on top for each minute of its length.")

    batch_size = models.PositiveIntegerField(
        default=100,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_COUNT)],
        help_text="Videos tagged between two rounds.",
    )
    evaluation_size = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MaxValueValidator(MAX_EVALUATION_SIZE)],
        help_text="Videos held out to measure AUC; chosen for you if not set.",
    )
    claim_minutes = models.PositiveIntegerField(
        default=10,
        validators=[MinValueValidator(1), MaxValueValidator(24 * 60)],
        help_text="Minutes until a claim that is not renewed expires.",
    )

    model = models.CharField(max_length=30, default="default", help_text="The model that rounds train.")
    model_options = models.JSONField(default=dict, blank=True, help_text="The model's options, as JSON.")
    strategy = models.CharField(max_length=30, default="mval", help_text="How a video's worth is judged.")
    cost_aware = models.BooleanField(default=True, help_text="Divide each video's worth by its cost.")
    random_share = _share("Share of videos picked at random, to measure what the strategy saves.")
    visual_encoder = models.CharField(
        max_length=30, default="siglip", help_text="Turns frames into features."
    )
    text_encoder = models.CharField(max_length=30, default="minilm", help_text="Turns tags into features.")
    target_auc = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0.5), MaxValueValidator(1)],
        help_text="Pause when a round reaches this AUC.",
    )
    stop_when_flat = models.BooleanField(default=False, help_text="Pause after three rounds with no gain.")

    closed_vocabulary = models.BooleanField(default=False, help_text="Annotators cannot make new tags.")
    review_share = _share("Share of annotations put before a reviewer.")
    overlap_share = _share("Share of videos tagged by a second annotator.")
    gold_share = _share("Share of each annotator's videos that are gold.")
    gold_threshold = _share("An annotator whose gold score falls below this is paused.")

    # Running totals, changed only under the campaign's lock.
    queries = models.IntegerField(default=0)
    spent = money_field(default=Decimal(0))
    batch_progress = models.PositiveIntegerField(default=0)
    video_count = models.PositiveIntegerField(default=0)
    viewer_count = models.PositiveIntegerField(default=0)
    record_count = models.PositiveBigIntegerField(default=0)
    median_duration = models.FloatField(null=True, blank=True)
    mean_inconsistency = models.FloatField(default=1)

    # Each rises when its subject changes, so that workers know which cached arrays still hold.
    catalogue_version = models.PositiveIntegerField(default=0)
    records_version = models.PositiveIntegerField(default=0)
    features_version = models.PositiveIntegerField(default=0)

    evaluation_set = models.ForeignKey(
        "annotation.EvaluationSet", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    active_round = models.ForeignKey(
        "annotation.Round", models.SET_NULL, null=True, blank=True, related_name="+"
    )

    def __str__(self) -> str:
        return self.name

    @property
    def archived(self) -> bool:
        return self.state == self.State.ARCHIVED

    def require_writable(self) -> None:
        if self.archived:
            raise Conflict("This campaign is archived. Restore it in Settings to change it.", code="archived")

    def bump(self, *versions: str) -> None:
        """Raise counters such as "records_version", in the transaction that made the change."""
        Campaign.objects.filter(pk=self.pk).update(**{name: models.F(name) + 1 for name in versions})


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    ANALYST = "analyst"
    ADMIN = "admin"
    SERVICE = "service"


class Member(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    roles = models.JSONField(default=list)
    pause_reason = models.CharField(max_length=300, blank=True)
    # Made by this campaign's admins for a program, so they may replace its token.
    is_service_account = models.BooleanField(default=False, db_default=False)
    joined_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "user"], name="one_membership")]

    def has_any(self, *roles: str) -> bool:
        return Role.ADMIN in self.roles or any(role in self.roles for role in roles)
