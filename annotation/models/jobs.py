from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models.campaigns import Campaign


class Lane(models.TextChoices):
    """Each has its own workers, so that no long job holds up a round or an import."""

    ROUNDS = "rounds"
    MEDIA = "media"
    IMPORTS = "imports"
    BACKGROUND = "background"


class Job(models.Model):
    """Work for a worker. Of one campaign, kind and key, at most one runs and one waits."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    LIVE = (State.QUEUED, State.RUNNING)

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20)
    key = models.CharField(max_length=100, blank=True)
    lane = models.CharField(max_length=10, choices=Lane)
    payload = models.JSONField(default=dict)
    result = models.JSONField(null=True)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    run_after = models.DateTimeField(default=timezone.now)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)

    step = models.CharField(max_length=200, blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    error = models.TextField(blank=True)

    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "lane", "run_after"], name="job_due")]
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "kind", "key", "state"],
                condition=Q(state__in=["queued", "running"]),
                name="one_live_job",
            )
        ]
