"""What is missing before tagging can begin."""

from dataclasses import dataclass

from annotation.models.campaigns import Campaign, Role
from annotation.models.catalogue import CLAIMABLE, TO_PREPARE
from annotation.models.money import format_money
from annotation.selectors.members import open_invitations


@dataclass(frozen=True)
class Step:
    code: str
    title: str
    done: bool
    required: bool
    """Nobody can tag without it."""
    detail: str


def checklist(campaign: Campaign) -> list[Step]:
    return [_videos(campaign), _records(campaign), _budget(campaign), _people(campaign)]


def _videos(campaign: Campaign) -> Step:
    ready = bool(campaign.queries) or campaign.videos.filter(CLAIMABLE).exists()
    if ready:
        detail = f"{campaign.video_count:,} in the catalogue."
    elif not campaign.video_count:
        detail = "Upload video files, or a table that lists them."
    elif campaign.videos.filter(TO_PREPARE).exists():
        detail = "The first ones are being made playable."
    else:
        detail = "None is left to tag: each is tagged already, excluded or cannot be played."
    return Step("videos", "Bring videos", ready, True, detail)


def _records(campaign: Campaign) -> Step:
    detail = (
        f"{campaign.record_count:,} records of {campaign.viewer_count:,} viewers."
        if campaign.record_count
        else "A table of who watched what. Without it the queue has no order and no round can run."
    )
    return Step("records", "Bring viewing records", bool(campaign.record_count), False, detail)


def _budget(campaign: Campaign) -> Step:
    limits = []
    if campaign.max_queries is not None:
        limits.append(f"{campaign.max_queries:,} queries")
    if campaign.max_spend is not None:
        limits.append(format_money(campaign.max_spend, campaign.currency))
    detail = f"At most {' and '.join(limits)}." if limits else "Until you do, there is no limit on spending."
    return Step("budget", "Set the budget and costs", bool(limits), False, detail)


def _people(campaign: Campaign) -> Step:
    annotators = sum(Role.ANNOTATOR in roles for roles in campaign.members.values_list("roles", flat=True))
    invited = open_invitations(campaign).count()
    detail = "Send each a link. You can also tag videos yourself."
    if annotators or invited:
        detail = f"Annotators who have joined: {annotators:,}. Links not yet used: {invited:,}."
    return Step("people", "Invite people", bool(annotators or invited), False, detail)
