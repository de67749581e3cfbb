from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from annotation.models.campaigns import Campaign, Role
from annotation.models.queue import Claim
from annotation.pages.base import campaign_page
from annotation.selectors import budget, media, quality
from annotation.selectors.jobs import retryable
from annotation.selectors.overview import checklist
from annotation.selectors.queue import queued_videos
from annotation.services.job_kinds import JOB_KINDS

STEP_PAGES = {"videos": "data", "records": "data", "budget": "budget", "people": "members"}
RECENT_FAILURES = timedelta(days=7)
SHOWN = 5


def _is_all_one_batch(campaign: Campaign) -> bool:
    """Whether the videos or the queries will run out within the first batch."""
    most = min(campaign.video_count, campaign.max_queries or campaign.video_count)
    return campaign.queries < most <= campaign.batch_size


@campaign_page(Role.ADMIN)
def overview(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    held = list(campaign.claims.filter(state=Claim.State.OPEN).select_related("video", "annotator"))
    cap = budget.total_cap(campaign, held)
    steps = checklist(campaign)
    last_round_job = campaign.jobs.filter(kind="round").order_by("-pk").first()
    failures = retryable(campaign).filter(finished_at__gt=timezone.now() - RECENT_FAILURES)
    evaluation = campaign.evaluation_set
    context = {
        "steps": [(step, STEP_PAGES[step.code]) for step in steps],
        "next_step": next((step for step in steps if not step.done), None),
        "blocked": any(step.required and not step.done for step in steps),
        "setting_up": not (campaign.queries or campaign.archived),
        "waiting_files": campaign.uploads.count(),
        "one_batch": _is_all_one_batch(campaign),
        "cap": cap,
        "budget_spent": cap.highest_price(counting_reserved=False) == 0,
        "held": held,
        "round_job": last_round_job,
        "round": campaign.active_round,
        "evaluation_missing": evaluation.missing().count() if evaluation and not evaluation.frozen_at else 0,
        "failures": [
            (job, JOB_KINDS[job.kind].label)
            for job in failures.exclude(kind__in=["round", "media"]).order_by("-pk")[:SHOWN]
        ],
        "attention": quality.attention(campaign),
        "media": media.progress(campaign),
        "upcoming": queued_videos(campaign)[:SHOWN],
        "changes": campaign.audit.select_related("actor").order_by("-pk")[:SHOWN],
    }
    return render(request, "manage/overview.html", context)
