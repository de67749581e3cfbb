"""One-time links that let a person in."""

import secrets
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotation.errors import Conflict, Missing
from annotation.models.accounts import digest
from annotation.models.campaigns import Campaign, Role
from annotation.models.invitations import Invitation
from annotation.selectors.members import already_covers, has_owner, invitation_for
from annotation.services import accounts, audit, members
from annotation.services.locking import locked

DEFAULT_DAYS = 7


def invite(
    campaign: Campaign, roles: Iterable[str], actor: User | None, note: str = "", days: int = DEFAULT_DAYS
) -> tuple[Invitation, str]:
    """The link's path is returned this once; only a hash of it is kept."""
    with locked(campaign.pk):
        campaign.invitations.filter(expires_at__lte=timezone.now()).delete()
        invitation, path = _issue(
            days, campaign=campaign, roles=sorted(set(roles)), note=note, created_by=actor
        )
        audit.record(campaign, actor, "invited", f"Invited {_describe(invitation)}")
        return invitation, path


def revoke(campaign: Campaign, invitation: Invitation, actor: User | None) -> None:
    with locked(campaign.pk):
        _use_up(invitation)
        audit.record(
            campaign, actor, "invitation_revoked", f"Revoked the invitation of {_describe(invitation)}"
        )


@transaction.atomic
def first_account_notice(site_url: str) -> str:
    """What to print at a start. Each call makes the earlier link void."""
    Invitation.objects.filter(campaign=None).delete()
    if has_owner():
        return ""
    _, path = _issue(DEFAULT_DAYS, roles=[Role.ADMIN])
    return f"Make the first account with this link, which works once:\n  {site_url}{path}"


def join_as_new(secret: str, username: str, password: str) -> tuple[User, Campaign | None]:
    invitation = invitation_for(secret)
    with locked(invitation.campaign_id) if invitation.campaign_id else transaction.atomic():
        _use_up(invitation)
        user = accounts.create_user(username, password)
        _grant(invitation, user)
    return user, invitation.campaign


def join(secret: str, user: User) -> Campaign:
    """Someone who has the roles already leaves the link unused, as an admin who tries their own does."""
    invitation = invitation_for(secret)
    if invitation.campaign is None:
        raise Conflict("This link makes a new account: give a name and a password.", code="account_needed")
    with locked(invitation.campaign.pk) as campaign:
        if not already_covers(user, invitation):
            _use_up(invitation)
            _grant(invitation, user)
        return campaign


def _issue(days: int, **fields: Any) -> tuple[Invitation, str]:
    secret = secrets.token_urlsafe(32)
    expiry = timezone.now() + timedelta(days=days)
    invitation = Invitation.objects.create(digest=digest(secret), expires_at=expiry, **fields)
    return invitation, reverse("join", args=[secret])


def _use_up(invitation: Invitation) -> None:
    """Of two who try at once, one deletes the row."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Missing("This link has just been used.", code="link_invalid")


def _grant(invitation: Invitation, user: User) -> None:
    if invitation.campaign:
        members.add_roles(invitation.campaign, user, invitation.roles, invitation.created_by)
        return
    user.is_superuser = True
    user.save(update_fields=["is_superuser"])
    for campaign in Campaign.objects.filter(deleting=False).order_by("pk"):
        members.add_roles(campaign, user, invitation.roles)


def _describe(invitation: Invitation) -> str:
    return f"{invitation.note or 'someone'} as {' and '.join(invitation.roles)}"
