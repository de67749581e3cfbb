from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.models.campaigns import Campaign, Role
from annotation.pages.base import campaign_page, page_of
from annotation.selectors import media


@campaign_page(Role.ADMIN)
def video_files(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    page = page_of(request, media.failures(campaign))
    return render(request, "media/files.html", {"media": media.progress(campaign), "page": page})
