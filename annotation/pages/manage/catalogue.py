from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.models.campaigns import Campaign, Role
from annotation.models.catalogue import Video
from annotation.models.queue import Claim
from annotation.pages.base import PAGE_SIZE, asked, campaign_page
from annotation.pages.manage.fields import plain
from annotation.selectors import catalogue as videos
from annotation.selectors import media

BADGES = {
    "queued": ("In the queue", ""),
    "claimed": ("Being tagged", "warn"),
    "tagged": ("Tagged", "good"),
    "excluded": ("Excluded", "bad"),
    "preparing": ("Preparing", "warn"),
    "failed": ("File unusable", "bad"),
}
LATEST_ANNOTATIONS = 20


def _described(video: Video) -> dict[str, Any]:
    status, tone = BADGES[videos.status(video)]
    return {
        "video": video,
        "status": status,
        "tone": tone,
        "tags": videos.tag_names(video),
        **media.links(video),
    }


@campaign_page(Role.ADMIN)
def catalogue(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    wanted = {name: asked(request, name) for name in ("search", "tag")}
    wanted |= {"show": asked(request, "show") or "all", "cursor": request.GET.get("cursor", "")}
    page = videos.video_page(campaign, PAGE_SIZE, **wanted)
    context = {
        **wanted,
        "rows": [_described(video) for video in page.videos],
        "next_cursor": page.next_cursor,
        "filters": {name: label for name, (label, _) in videos.FILTERS.items()},
    }
    return render(request, "manage/catalogue.html", context)


@campaign_page(Role.ADMIN)
def video(request: HttpRequest, campaign: Campaign, pk: int) -> HttpResponse:
    found = videos.one_video(campaign, pk=pk)
    annotations = found.annotations.select_related("annotator", "claim").order_by("-pk")
    context = {
        **_described(found),
        "own_cost": plain(found.cost),
        "held": found.claims.filter(state=Claim.State.OPEN).select_related("annotator", "video"),
        "annotations": list(annotations[:LATEST_ANNOTATIONS]),
    }
    return render(request, "manage/video.html", context)
