from django.db.models import Case, Exists, OuterRef, QuerySet, When

from annotation.models.campaigns import Campaign
from annotation.models.jobs import Job


def jobs_of(campaign: Campaign, state: str = "") -> QuerySet[Job]:
    """Each says whether it `can_retry`: it failed, and nothing has taken up its work since."""
    later = Job.objects.filter(
        campaign=campaign, kind=OuterRef("kind"), key=OuterRef("key"), pk__gt=OuterRef("pk")
    )
    can_retry = Case(When(state=Job.State.FAILED, then=~Exists(later)), default=False)
    jobs = Job.objects.filter(campaign=campaign).annotate(can_retry=can_retry).defer("payload", "result")
    return jobs.filter(state=state) if state else jobs
