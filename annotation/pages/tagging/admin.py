from django.http import HttpResponse
from django.shortcuts import render

from annotation.errors import Missing
from annotation.models.campaigns import Campaign, Role
from annotation.models.tags import Annotation
from annotation.pages.base import CampaignRequest, asked, campaign_page, page_of
from annotation.selectors import agreement, annotations, quality
from annotation.selectors.vocabulary import tags_with_use

# Longer lists move up as their first rows are dealt with.
ROWS_SHOWN = 50


@campaign_page(Role.ADMIN)
def vocabulary(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    tags = tags_with_use(campaign, search := asked(request, "search"))
    if (view := asked(request, "view")) == "blocked":
        tags = tags.filter(blocked=True)
    tags = tags.order_by(*(["key"] if view == "names" else ["-videos", "key"])).prefetch_related("aliases")
    context = {"page": page_of(request, tags), "search": search, "view": view}
    return render(request, "tagging/vocabulary.html", context)


@campaign_page(Role.ADMIN)
def one_tag(request: CampaignRequest, campaign: Campaign, id: int) -> HttpResponse:
    if (tag := tags_with_use(campaign).filter(pk=id).first()) is None:
        raise Missing("There is no such tag. It may have been merged into another.")
    return render(request, "tagging/tag.html", {"tag": tag})


@campaign_page(Role.ADMIN)
def quality_report(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    late = annotations.in_full(annotations.matching(campaign, Annotation.Status.LATE))
    context = {
        "report": quality.quality(campaign),
        "attention": quality.attention(campaign),
        "flagged": quality.flagged_videos(campaign)[:ROWS_SHOWN],
        "late": late.order_by("-pk")[:ROWS_SHOWN],
        "page": page_of(request, quality.gold_videos(campaign)),
        "gold_window": agreement.GOLD_WINDOW,
        "fewest_to_pause": agreement.FEWEST_TO_PAUSE,
    }
    return render(request, "tagging/quality.html", context)
