from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from annotation.models.campaigns import Campaign, Role
from annotation.models.tags import MAX_TAG_LENGTH, MAX_TAGS_PER_ANNOTATION
from annotation.pages.base import CampaignRequest, campaign_page

PAGE_SIZE = 50


def tag_box_context(request: CampaignRequest) -> dict[str, Any]:
    # Names the browser's store of drafts. Another installation at this address may reuse the numbers.
    scope = f"{request.member.pk}-{request.member.joined_at.timestamp():.0f}"
    return {"scope": scope, "limits": {"length": MAX_TAG_LENGTH, "count": MAX_TAGS_PER_ANNOTATION}}


@campaign_page(Role.ANNOTATOR)
def tag_videos(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    context = tag_box_context(request) | {"claim_seconds": campaign.claim_minutes * 60}
    return render(request, "tagging/workbench.html", context)
