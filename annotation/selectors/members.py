from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from annotation.errors import Missing
from annotation.models.accounts import digest
from annotation.models.campaigns import Campaign, Member, Role
from annotation.models.invitations import Invitation


def members_of(campaign: Campaign) -> QuerySet[Member]:
    return campaign.members.select_related("user")


def may_create_campaigns(user: User) -> bool:
    """The demo's sign-ins are handed around, so its admin may not."""
    real = user.memberships.filter(campaign__generated=False, is_service_account=False)
    return user.is_superuser or any(Role.ADMIN in roles for roles in real.values_list("roles", flat=True))


def open_invitations(campaign: Campaign) -> QuerySet[Invitation]:
    return campaign.invitations.filter(expires_at__gt=timezone.now())


def has_owner() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def invitation_for(secret: str) -> Invitation:
    valid = Invitation.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())
    invitation = valid.select_related("campaign", "created_by").first()
    if invitation is None or (invitation.campaign is None and has_owner()):
        raise Missing(
            "This link has been used, has expired or was revoked. Ask for a new one.", code="link_invalid"
        )
    return invitation


def already_covers(user: User, invitation: Invitation) -> bool:
    member = user.memberships.filter(campaign=invitation.campaign_id or 0).first()
    return member is not None and all(member.has_any(role) for role in invitation.roles)
