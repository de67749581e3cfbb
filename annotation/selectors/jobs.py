from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.fields.json import KT

from annotation.models.campaigns import Campaign
from annotation.models.jobs import Job


def retryable(campaign: Campaign) -> QuerySet[Job]:
    """Jobs that failed, and whose work nothing has taken up since."""
    later = Job.objects.filter(
        campaign=campaign, kind=OuterRef("kind"), key=OuterRef("key"), pk__gt=OuterRef("pk")
    )
    return Job.objects.filter(~Exists(later), campaign=campaign, state=Job.State.FAILED).defer(
        "payload", "result"
    )


def jobs_of(campaign: Campaign, state: str = "") -> QuerySet[Job]:
    """Each says whether it `can_retry`, and why it was `skipped` if it was."""
    can_retry = Exists(retryable(campaign).filter(pk=OuterRef("pk")))
    jobs = (
        Job.objects.filter(campaign=campaign)
        .annotate(can_retry=can_retry, skipped=KT("result__skipped"))
        .defer("payload", "result")
    )
    return jobs.filter(state=state) if state else jobs
