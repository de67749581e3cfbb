from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign


class Webhook(models.Model):
    class Event(models.TextChoices):
        ROUND_FINISHED = "round.finished", "A round finished"
        BUDGET_LOW = "budget.low", "A tenth of the budget or less is left"
        BUDGET_SPENT = "budget.spent", "The budget is spent"
        JOB_FAILED = "job.failed", "A job failed"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=2000)
    secret = models.CharField(max_length=60)
    events = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    # What it has been told so far.
    told_round = models.BigIntegerField(default=0)
    told_failures_until = models.DateTimeField(default=timezone.now)
    told_budget = models.CharField(max_length=20, blank=True)

    last_attempt_at = models.DateTimeField(null=True)
    last_error = models.TextField(blank=True)
