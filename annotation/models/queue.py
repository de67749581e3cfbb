from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.money import money_field


class Claim(models.Model):
    """An annotator's hold on a video. While open it reserves its price."""

    class State(models.TextChoices):
        OPEN = "open"
        SUBMITTED = "submitted"
        EXPIRED = "expired"
        RELEASED = "released"
        SKIPPED = "skipped"
        FLAGGED = "flagged"

    class Kind(models.TextChoices):
        FIRST = "first"
        OVERLAP = "overlap"
        GOLD = "gold"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="claims", db_index=False)
    video = models.ForeignKey(Video, models.CASCADE, related_name="claims")
    annotator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="claims", db_index=False
    )
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.FIRST)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    price = money_field()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    flag_note = models.CharField(max_length=300, blank=True, default="", db_default="")

    # Why the video was picked, as things stood then.
    round = models.ForeignKey("annotation.Round", models.SET_NULL, null=True, related_name="claims")
    frequency = models.PositiveIntegerField(default=0)
    inconsistency = models.FloatField(default=1)
    at_random = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["campaign", "state"], name="claim_by_state"),
            models.Index(fields=["annotator", "state"], name="claim_by_annotator"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["video"], condition=Q(state="open", kind="first"), name="one_holder"
            )
        ]
