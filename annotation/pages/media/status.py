from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.models.campaigns import Campaign, Role
from annotation.pages.base import campaign_page
from annotation.selectors import media


@campaign_page(Role.ADMIN)
def video_files(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    page = Paginator(media.failures(campaign), 50).get_page(request.GET.get("page"))
    return render(request, "media/files.html", {"media": media.progress(campaign), "page": page})
