from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.errors import Forbidden
from annotation.models.campaigns import Campaign, Member, Role
from annotation.pages.base import CampaignRequest, campaign_page
from annotation.selectors.members import may_create_campaigns

START_PAGES = {
    Role.ADMIN: "overview",
    Role.ANNOTATOR: "workbench",
    Role.REVIEWER: "review",
    Role.ANALYST: "results",
}


def campaigns(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    memberships = Member.objects.filter(user=user).select_related("campaign")
    ordered = sorted(memberships, key=lambda m: (m.campaign.archived, m.campaign.name))
    if len(ordered) == 1 and "all" not in request.GET:
        return redirect("campaign", ordered[0].campaign.slug)
    may_create = may_create_campaigns(user)
    return render(request, "home.html", {"memberships": ordered, "may_create": may_create})


@campaign_page(*Role.values)
def campaign_start(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    for role, page in START_PAGES.items():
        if role in request.member.roles:
            return redirect(page, campaign.slug)
    raise Forbidden("The service role has no pages: it uses the API with a token.")
