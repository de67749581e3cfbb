from collections import Counter
from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.errors import Conflict, Missing, Refusal
from annotation.models.campaigns import Campaign, Role
from annotation.models.catalogue import MAX_ID_LENGTH
from annotation.models.relevance import MethodComparison
from annotation.pages.base import asked, campaign_page
from annotation.selectors import recommendation_cards as cards
from annotation.selectors import recommendations
from annotation.selectors.recommendation_files import FILE_FORMATS

SHOWN = 20
SHOWN_VIEWERS = 12
SHOWN_HISTORY = 6
FILES = {
    "recommendations": "Top videos for every viewer",
    "new-viewer": "Top videos for a new viewer",
    "similar": "Similar videos for every video",
    "likely-viewers": "Likely viewers for every video",
}


@campaign_page(Role.ANALYST)
def for_video(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    context = _context(request, campaign, "video")
    try:
        keys = cards.videos_matching(campaign, context["asked"])
        if not keys:
            raise Missing(f"No video has “{context['asked']}” in its id or title.")
        if context["asked"] and len(keys) > 1:
            context["matches"] = cards.cards(keys, shared_with=Counter())
        else:
            context["subject"] = subject = cards.cards(keys[:1])[0]
            answer = recommendations.similar_videos(
                campaign, subject.video, SHOWN, new_only=context["new_only"]
            )
            context["results"] = cards.answer_cards(answer, Counter(subject.tags))
            with suppress(Conflict):
                context["viewers"] = recommendations.likely_viewers(
                    campaign, subject.video, SHOWN_VIEWERS
                ).results
    except Refusal as refusal:
        context["problem"] = refusal.detail
    return render(request, "recommendations/video.html", context)


@campaign_page(Role.ANALYST)
def for_viewer(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    context = _context(request, campaign, "viewer")
    try:
        first = campaign.viewers.order_by("pk").values_list("external_id", flat=True)
        if not (user_id := context["asked"] or first.first()):
            raise Missing("The campaign has no viewers yet. Import records of who watched what.")
        viewer = recommendations.viewer_named(campaign, user_id)
        watched, tags = recommendations.watches().filter(viewer=viewer), cards.watched_tags(viewer)
        best_known = watched.order_by("-video__frequency", "video").values_list("video", flat=True)
        context |= {
            "viewer": viewer,
            "profile": list((viewer.profile or {}).items()),
            "next_viewer": first.filter(pk__gt=viewer.pk).first(),
            "watch_count": watched.count(),
            "history": cards.cards(list(best_known[:SHOWN_HISTORY])),
            "favourite_tags": tags.most_common(12),
        }
        answer = recommendations.for_viewer(campaign, viewer, SHOWN, new_only=context["new_only"])
        context["results"] = cards.answer_cards(answer, tags)
    except Refusal as refusal:
        context["problem"] = refusal.detail
    return render(request, "recommendations/viewer.html", context)


@campaign_page(Role.ANALYST)
def quality(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    context = _context(request, campaign, "quality")
    context["job"] = campaign.jobs.filter(kind="relevance").order_by("pk").last()
    if comparison := MethodComparison.objects.filter(campaign=campaign).first():
        figures = {row["method"]: dict(row["figures"]) for row in comparison.methods}
        highest = {name: max(own[name] for own in figures.values()) for name in figures["default"]}
        rows = [
            (method, [(own[name], own[name] == highest[name]) for name in highest])
            for method, own in figures.items()
        ]
        context |= {"comparison": comparison, "columns": list(highest), "rows": rows}
    return render(request, "recommendations/quality.html", context)


def _context(request: HttpRequest, campaign: Campaign, tab: str) -> dict[str, Any]:
    context = {
        "tab": tab,
        "asked": asked(request, "id")[:MAX_ID_LENGTH],
        "new_only": "new_only" in request.GET,
        "files": FILES,
        "formats": list(FILE_FORMATS),
    }
    try:
        context["model"] = recommendations.newest_model(campaign)
    except Conflict as refusal:
        context["no_model"] = refusal.detail
    last_job = campaign.jobs.filter(kind="serving").exclude(finished_at=None).order_by("pk").last()
    return context | {"training_error": last_job.error if last_job else ""}
