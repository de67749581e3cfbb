from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.utils.text import slugify

from annotation.errors import Forbidden, Missing
from annotation.models.campaigns import Campaign, Member
from annotation.prepared import prepared


def campaign_named(name: str) -> Campaign:
    """For commands, which take the slug or the name that it was made from."""
    if campaign := Campaign.objects.filter(slug=slugify(name)).first():
        return campaign
    known = ", ".join(Campaign.objects.order_by("slug").values_list("slug", flat=True))
    advice = f"There are: {known}." if known else "import_data makes one."
    raise Missing(f"There is no campaign “{name}”. {advice}")


@prepared
def _memberships(user_id: int, slug: str | None, pk: int) -> QuerySet[Member]:
    own = Member.objects.select_related("campaign").filter(user_id=user_id)
    return own.filter(campaign_id=pk) if slug is None else own.filter(campaign__slug=slug)


def require_member(
    user: AbstractBaseUser | AnonymousUser,
    roles: tuple[str, ...],
    *,
    slug: str | None = None,
    pk: int = 0,
) -> Member:
    """The one role check. Outsiders cannot tell a campaign from one that does not exist."""
    if not (found := _memberships(user.pk or 0, slug, pk)):
        raise Missing("There is no such campaign, or you are not a member of it.")
    [member] = found
    if not member.has_any(*roles):
        raise Forbidden(f"This needs the {' or '.join(roles)} role in this campaign.")
    member.user = user  # type: ignore[assignment]
    return member
