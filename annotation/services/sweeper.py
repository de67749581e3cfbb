"""Picks up whatever was dropped: dead workers' jobs, lost nudges, abandoned claims."""

import sqlite3
from contextlib import closing
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from annotation import storage
from annotation.models.campaigns import Campaign
from annotation.models.jobs import Job, Lane
from annotation.models.operations import Heartbeat, PostponedDeletion
from annotation.services import batches, claims, job_runner, jobs, media, serving, suggestions, webhooks
from annotation.services.locking import locked

KEEP_DONE_JOBS = timedelta(days=14)


def take_back_lapsed() -> None:
    """Undo what dead processes were holding."""
    dropped = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=timezone.now())
    job_runner.give_up_or_retry(dropped, "Its worker stopped before it finished.", at_once=True)
    Heartbeat.objects.exclude(pk__in=Heartbeat.alive()).delete()
    if not Heartbeat.objects.filter(process=Heartbeat.BACKUP).exists():
        for postponed in PostponedDeletion.objects.all():
            (storage.delete_folder if postponed.is_folder else storage.delete)(postponed.name)
            postponed.delete()


def sweep() -> None:
    in_use = Campaign.objects.exclude(state=Campaign.State.ARCHIVED)
    for campaign_id in list(in_use.values_list("pk", flat=True)):
        with locked(campaign_id) as campaign:
            claims.expire_overdue(campaign)
            batches.start_round_if_due(campaign)
            serving.refresh_if_due(campaign)
            suggestions.start_zero_shot_if_due(campaign)
            webhooks.announce_news(campaign)
    media.sweep()
    for lane in set(job_runner.due_jobs().values_list("lane", flat=True)):
        jobs.nudge(lane)
    Job.objects.filter(state=Job.State.DONE, finished_at__lt=timezone.now() - KEEP_DONE_JOBS).delete()
    SessionStore.clear_expired()
    if not settings.REDIS_URL:
        _prune_embedded_broker()


def prepare_embedded_broker() -> None:
    """Make its tables and queues once, as processes that start together would race to."""
    from annotation.config.celery import app

    with closing(sqlite3.connect(settings.BROKER_FILE)) as broker:
        broker.execute("PRAGMA journal_mode=WAL")
    with app.connection_for_write() as connection:
        for lane in Lane.values:
            connection.default_channel.queue_declare(lane)


def _prune_embedded_broker() -> None:
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=30)) as broker, broker:
        broker.execute("DELETE FROM kombu_message WHERE NOT visible")
