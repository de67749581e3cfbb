from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotation.errors import Missing
from annotation.models.campaigns import Campaign, Role
from annotation.pages.base import campaign_page
from annotation.selectors.members import already_covers, invitation_for, members_of, open_invitations

ROLES = {
    Role.ANNOTATOR: "Tags videos. Sees nothing of viewers.",
    Role.REVIEWER: "Accepts, corrects or rejects annotations.",
    Role.ANALYST: "Sees results and recommendations.",
    Role.ADMIN: "Does all of that, and manages the campaign.",
}
PROGRAM_ROLES = {Role.SERVICE: "Reads recommendations and appends records.", **ROLES}


@campaign_page(Role.ADMIN)
def members(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    context = {
        "members": members_of(campaign).order_by("is_service_account", "user__username"),
        "invitations": open_invitations(campaign).order_by("-pk"),
        "roles": ROLES,
        "all_roles": PROGRAM_ROLES,
    }
    return render(request, "manage/members.html", context)


@login_not_required
@require_safe
def join(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        invitation = invitation_for(secret)
    except Missing as refusal:
        context = {"heading": "This link no longer works", "detail": refusal.detail}
        return render(request, "error.html", context, status=refusal.status)
    covered = request.user.is_authenticated and already_covers(request.user, invitation)
    return render(
        request, "manage/join.html", {"invitation": invitation, "secret": secret, "covered": covered}
    )
