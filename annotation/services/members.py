from collections.abc import Iterable

from django.contrib.auth.models import User

from annotation.models.campaigns import Campaign, Member
from annotation.services import audit
from annotation.services.locking import locked


def add_roles(campaign: Campaign, user: User, roles: Iterable[str], actor: User | None = None) -> Member:
    with locked(campaign.pk):
        member, _ = Member.objects.get_or_create(campaign=campaign, user=user)
        if added := sorted(set(roles) - set(member.roles)):
            member.roles = sorted([*member.roles, *added])
            member.save(update_fields=["roles"])
            audit.record(campaign, actor, "roles_changed", f"Made {user.username} {' and '.join(added)}")
        return member
