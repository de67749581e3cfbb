from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.utils.text import slugify

from annotation.errors import Forbidden, Missing
from annotation.models.campaigns import Campaign, Member


def campaign_named(name: str) -> Campaign:
    """For commands, which take the slug or the name that it was made from."""
    if campaign := Campaign.objects.filter(slug=slugify(name)).first():
        return campaign
    known = ", ".join(Campaign.objects.order_by("slug").values_list("slug", flat=True))
    advice = f"There are: {known}." if known else "import_data makes one."
    raise Missing(f"There is no campaign “{name}”. {advice}")


def require_member(
    user: AbstractBaseUser | AnonymousUser,
    roles: tuple[str, ...],
    only: tuple[str, ...] = (),
    **campaign: object,
) -> Member:
    """The one role check. Outsiders cannot tell a campaign from one that does not exist.

    `only` names the campaign's fields to read now; any other costs a query when it is used.
    """
    members = Member.objects.select_related("campaign")
    if only:
        members = members.only("user_id", "roles", "pause_reason", *(f"campaign__{name}" for name in only))
    where = {f"campaign__{name}": value for name, value in campaign.items()}
    try:
        member = members.get(user_id=user.pk or 0, **where)
    except Member.DoesNotExist:
        raise Missing("There is no such campaign, or you are not a member of it.") from None
    if not member.has_any(*roles):
        raise Forbidden(f"This needs the {' or '.join(roles)} role in this campaign.")
    member.user = user  # type: ignore[assignment]
    return member
