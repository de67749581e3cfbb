from django.http import HttpResponse
from django.shortcuts import render

from annotation.models.campaigns import Campaign, Role
from annotation.pages.base import CampaignRequest, campaign_page, page_of
from annotation.pages.tagging.context import annotation_context, tag_box_context
from annotation.selectors import annotations, workbench


@campaign_page(Role.ANNOTATOR)
def tag_videos(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    context = tag_box_context(request) | {"claim_seconds": campaign.claim_minutes * 60}
    return render(request, "tagging/workbench.html", context)


@campaign_page(Role.ANNOTATOR)
def history(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    own = annotations.in_full(workbench.own_annotations(request.member)).order_by("-pk")
    context = {"page": page_of(request, own), "tally": workbench.tally(request.member)}
    return render(request, "tagging/history.html", context)


@campaign_page(Role.ANNOTATOR)
def correct(request: CampaignRequest, campaign: Campaign, id: int) -> HttpResponse:
    annotation = annotations.with_history(workbench.own_annotations(request.member), id)
    return render(request, "tagging/correct.html", annotation_context(request, annotation))
