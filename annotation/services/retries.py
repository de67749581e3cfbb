from django.contrib.auth.models import User

from annotation.errors import Conflict, Missing
from annotation.models.campaigns import Campaign
from annotation.models.jobs import Job
from annotation.selectors.jobs import retryable
from annotation.services import audit, jobs
from annotation.services.job_kinds import JOB_KINDS
from annotation.services.locking import locked


def retry(campaign: Campaign, job_id: int, actor: User | None) -> Job:
    """A new job for the same work. The failed one stays, with its error."""
    with locked(campaign.pk) as campaign:
        if (failed := campaign.jobs.filter(pk=job_id).first()) is None:
            raise Missing("This campaign has no such job.")
        if not retryable(campaign).filter(pk=job_id).exists():
            raise Conflict(
                "This job has not failed, or a later one has taken up its work.", code="not_failed"
            )
        audit.record(campaign, actor, "job_retried", f"Tried a job again: {JOB_KINDS[failed.kind].label}")
        return jobs.enqueue(campaign, failed.kind, failed.key, failed.payload)
