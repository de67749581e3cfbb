from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.models.campaigns import Campaign, Role
from annotation.models.jobs import Job
from annotation.pages.base import campaign_page, page_of
from annotation.selectors.jobs import jobs_of
from annotation.services.job_kinds import JOB_KINDS

JOB_TABS = {"": "All", "running": "Running", "queued": "Waiting", "failed": "Failed"}


def _seconds(job: Job) -> float | None:
    return (job.finished_at - job.started_at).total_seconds() if job.finished_at and job.started_at else None


@campaign_page(Role.ADMIN)
def jobs(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    state = request.GET.get("state", "")
    page = page_of(request, jobs_of(campaign, state).order_by("-pk"))
    rows = [(job, JOB_KINDS[job.kind].label, _seconds(job)) for job in page]
    return render(request, "manage/jobs.html", {"page": page, "rows": rows, "state": state, "tabs": JOB_TABS})


@campaign_page(Role.ADMIN)
def log(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    page = page_of(request, campaign.audit.select_related("actor").order_by("-pk"))
    return render(request, "manage/log.html", {"page": page})
