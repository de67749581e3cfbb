"""Who belongs to a campaign, and in which roles."""

from collections.abc import Iterable

from django.contrib.auth.models import User

from annotation.errors import Conflict, Invalid, Missing
from annotation.models.campaigns import Campaign, Member, Role
from annotation.models.queue import Claim
from annotation.selectors.members import members_of
from annotation.services import accounts, audit, claims
from annotation.services.locking import locked

TOKEN_NAME = "Service account"


def add_roles(campaign: Campaign, user: User, roles: Iterable[str], actor: User | None = None) -> Member:
    with locked(campaign.pk):
        member, _ = Member.objects.get_or_create(campaign=campaign, user=user)
        if added := sorted(set(roles) - set(member.roles)):
            member.roles = sorted([*member.roles, *added])
            member.save(update_fields=["roles"])
            audit.record(campaign, actor, "roles_changed", f"Added {user.username} as {' and '.join(added)}")
        return member


def set_roles(member: Member, roles: Iterable[str], actor: User | None) -> Member:
    if not (wanted := sorted(set(roles))):
        raise Invalid("Choose at least one role.", field="roles")
    with locked(member.campaign_id) as campaign:
        member = _as_it_is_now(campaign, member)
        if wanted != member.roles:
            summary = f"Roles of {member.user.username}: {', '.join(member.roles)} → {', '.join(wanted)}"
            _change_roles(campaign, member, wanted)
            audit.record(campaign, actor, "roles_changed", summary)
        return member


def set_pause(member: Member, reason: str, actor: User | None) -> Member:
    """With no reason, their tagging is resumed."""
    with locked(member.campaign_id) as campaign:
        member = _as_it_is_now(campaign, member)
        if reason != member.pause_reason:
            member.pause_reason = reason
            member.save(update_fields=["pause_reason"])
            name = member.user.username
            summary = f"Paused the tagging of {name}: {reason}" if reason else f"Let {name} tag again"
            audit.record(campaign, actor, "member_paused" if reason else "member_resumed", summary)
        return member


def remove(member: Member, actor: User | None) -> None:
    """Their annotations and ledger entries stay."""
    with locked(member.campaign_id) as campaign:
        member = _as_it_is_now(campaign, member)
        _change_roles(campaign, member, [])
        member.delete()
        if member.is_service_account:
            member.user.tokens.all().delete()
        audit.record(campaign, actor, "member_removed", f"Removed {member.user.username}")


def add_service_account(
    campaign: Campaign, username: str, roles: Iterable[str], actor: User | None
) -> tuple[Member, str]:
    """An account with no password, and its token."""
    with locked(campaign.pk):
        member = add_roles(campaign, accounts.create_user(username, None), roles, actor)
        member.is_service_account = True
        member.save(update_fields=["is_service_account"])
        return member, accounts.issue_token(member.user, TOKEN_NAME)[1]


def replace_token(member: Member, actor: User | None) -> str:
    with locked(member.campaign_id) as campaign:
        # A token opens every campaign that its account is in.
        if not member.is_service_account or member.user.memberships.exclude(campaign=campaign).exists():
            raise Conflict("Only an account made for this campaign alone can be given a token here.")
        member.user.tokens.all().delete()
        audit.record(campaign, actor, "token_replaced", f"Replaced the token of {member.user.username}")
        return accounts.issue_token(member.user, TOKEN_NAME)[1]


def _as_it_is_now(campaign: Campaign, member: Member) -> Member:
    if current := members_of(campaign).filter(pk=member.pk).first():
        return current
    raise Missing("There is no such member.")


def _change_roles(campaign: Campaign, member: Member, roles: list[str]) -> None:
    if Role.ADMIN in member.roles and Role.ADMIN not in roles:
        people = campaign.members.filter(is_service_account=False, user__is_active=True).exclude(pk=member.pk)
        if not any(Role.ADMIN in other.roles for other in people):
            raise Conflict("A campaign needs an admin. Make someone else one first.", code="last_admin")
        # Otherwise they could come back through a link of their own.
        campaign.invitations.filter(created_by=member.user).delete()
    member.roles = roles
    member.save(update_fields=["roles"])
    if not member.has_any(Role.ANNOTATOR):
        for claim in campaign.claims.filter(annotator=member.user, state=Claim.State.OPEN):
            claims.give_back(claim)
