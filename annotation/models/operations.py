from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone


class Heartbeat(models.Model):
    """The last sign of life from a worker (named by its lane), the sweeper or a backup."""

    SWEEPER = "sweeper"
    BACKUP = "backup"

    process = models.CharField(max_length=10)
    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    seen_at = models.DateTimeField()

    @classmethod
    def alive(cls) -> "models.QuerySet[Heartbeat]":
        return cls.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=settings.JOB_LEASE_SECONDS))


class PostponedDeletion(models.Model):
    name = models.TextField()
    is_folder = models.BooleanField()
