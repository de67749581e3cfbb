"""Asking for work. The row is the truth; the Celery message only wakes a worker."""

import logging
from functools import partial
from typing import Any

from django.db import transaction

from annotation.models.campaigns import Campaign
from annotation.models.jobs import Job
from annotation.services.job_kinds import JOB_KINDS

logger = logging.getLogger(__name__)


def enqueue(campaign: Campaign, kind: str, key: str = "", payload: dict[str, Any] | None = None) -> Job:
    """Ask for a job, unless one of this kind and key is waiting already."""
    job, created = Job.objects.get_or_create(
        campaign=campaign,
        kind=kind,
        key=key,
        state=Job.State.QUEUED,
        defaults={"lane": JOB_KINDS[kind].lane, "payload": payload or {}},
    )
    if created:
        transaction.on_commit(partial(nudge, job.lane))
    return job


def nudge(lane: str) -> None:
    # Imported late: commands that never ask for work need not load Celery.
    from annotation.config.celery import WORK_TASK, app

    try:
        app.send_task(WORK_TASK, args=[lane], queue=lane)
    except Exception as error:
        logger.warning("Could not wake a %s worker; the sweeper will try again: %s", lane, error)
