from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.models.campaigns import Campaign, Role
from annotation.pages.base import campaign_page
from annotation.pages.manage.fields import setting_fields


@campaign_page(Role.ADMIN)
def settings(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    context = {
        "fields": setting_fields(campaign),
        "kept_rounds": campaign.rounds.exclude(model_file="").order_by("-number"),
    }
    return render(request, "manage/settings.html", context)
