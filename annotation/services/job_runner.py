"""Running jobs under a lease, which a thread renews for as long as the process lives."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.errors import Missing, Refusal
from annotation.models.campaigns import Campaign
from annotation.models.jobs import Job
from annotation.services.job_kinds import JOB_KINDS
from annotation.services.locking import locked
from annotation.services.repeating import repeating

logger = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 5
PROGRESS_SECONDS = 1


class LeaseLost(Exception):
    """The job was given to another worker, so this one must not store its results."""


class TryAgain(Exception):
    """An expected failure that may pass, such as a server that is down."""


class Run:
    """One attempt at a job. A handler takes it and returns the job's result, or None."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._progress: dict[str, Any] = {}
        self._last_beat = self._progress, time.monotonic()

    def progress(self, step: str, done: int = 0, total: int = 0) -> None:
        """Cheap enough for an inner loop: the heartbeat writes it."""
        self._progress = {"step": step[:200], "done": done, "total": total}

    @contextmanager
    def commit(self) -> Iterator[Campaign]:
        """The campaign's lock, for storing results, provided that the job is still ours."""
        with locked(self.job.campaign_id) as campaign:
            if not self._renew():
                raise LeaseLost
            yield campaign
            # The heartbeat could not write meanwhile.
            self._renew()

    def _row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, lease=self.job.lease, state=Job.State.RUNNING)

    def _renew(self) -> bool:
        return bool(self._row().update(lease_until=_lease_end(), **self._progress))

    def _beat(self) -> None:
        written, renewed = self._last_beat
        if written != self._progress or time.monotonic() - renewed > settings.JOB_LEASE_SECONDS / 4:
            self._last_beat = self._progress, time.monotonic()
            self._renew()

    def execute(self) -> None:
        try:
            with repeating(self._beat, PROGRESS_SECONDS, f"renew the lease of job {self.job.pk}"):
                result = import_string(JOB_KINDS[self.job.kind].handler)(self)
        except LeaseLost:
            logger.warning("Job %s was taken over by another worker", self.job.pk)
        except TryAgain as failure:
            give_up_or_retry(self._row(), str(failure))
        except Refusal as refusal:
            give_up_or_retry(self._row(), refusal.detail, retry=False)
        except Exception as error:
            logger.exception("Job %s (%s) failed", self.job.pk, self.job.kind)
            if not connection.in_atomic_block:
                connection.close_if_unusable_or_obsolete()
            give_up_or_retry(self._row(), f"{type(error).__name__}: {error}")
        except BaseException:
            # An orderly stop is not the job's fault.
            self._row().update(attempts=self.job.attempts - 1)
            give_up_or_retry(self._row(), "", at_once=True)
            raise
        else:
            self._row().update(state=Job.State.DONE, result=result, error="", finished_at=timezone.now())
            facts = {"job": self.job.pk, "kind": self.job.kind, "campaign": self.job.campaign_id}
            logger.info("Job %(job)s (%(kind)s) is done", facts, extra=facts)


def due_jobs() -> QuerySet[Job]:
    twin_running = Job.objects.filter(
        state=Job.State.RUNNING, campaign=OuterRef("campaign"), kind=OuterRef("kind"), key=OuterRef("key")
    )
    return Job.objects.filter(~Exists(twin_running), state=Job.State.QUEUED, run_after__lte=timezone.now())


def work(**only: Any) -> None:
    """Run due jobs in this process until none is left. `only` filters them: lane, kind, campaign."""
    while job := due_jobs().filter(**only).order_by("run_after", "pk").first():
        if _take(job):
            Run(job).execute()


def _take(job: Job) -> bool:
    job.lease, job.attempts, job.started_at = uuid4(), job.attempts + 1, timezone.now()
    try:
        with locked(job.campaign_id):
            taken = due_jobs().filter(pk=job.pk)
            return bool(
                taken.update(
                    state=Job.State.RUNNING,
                    lease=job.lease,
                    lease_until=_lease_end(),
                    attempts=job.attempts,
                    started_at=job.started_at,
                )
            )
    except Missing:
        return False


def give_up_or_retry(
    running: QuerySet[Job], error: str, *, retry: bool = True, at_once: bool = False
) -> None:
    """End the attempt of each job that still matches `running` once its campaign is locked."""
    for job_id, campaign_id in list(running.values_list("pk", "campaign_id")):
        with locked(campaign_id):
            if (job := running.filter(pk=job_id).first()) is None:
                continue
            job.error, job.lease = error, None
            if retry and job.attempts < JOB_KINDS[job.kind].max_attempts:
                # One waits at most, and this one will do the waiting twin's work too.
                twin = {"campaign": campaign_id, "kind": job.kind, "key": job.key}
                Job.objects.filter(state=Job.State.QUEUED, **twin).delete()
                delay = 0 if at_once else FIRST_RETRY_SECONDS * 3 ** (job.attempts - 1)
                job.state, job.run_after = Job.State.QUEUED, timezone.now() + timedelta(seconds=delay)
            else:
                job.state, job.finished_at = Job.State.FAILED, timezone.now()
            job.save()


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)
