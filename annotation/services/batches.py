"""Deciding when the next round is due. Call these under the lock."""

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.jobs import Job
from annotation.models.rounds import EvaluationSet
from annotation.selectors import budget
from annotation.selectors.queue import head_of_queue
from annotation.services import jobs


def start_round_if_due(campaign: Campaign, *, check_evaluation: bool = True) -> None:
    if (
        campaign.batch_progress >= campaign.batch_size
        or (check_evaluation and _first_point_is_due(campaign))
        or (campaign.batch_progress and _tagging_has_ended(campaign))
    ):
        start_round(campaign)


def can_learn(campaign: Campaign) -> bool:
    return bool(campaign.record_count) and campaign.videos.filter(state=Video.State.TAGGED).exists()


def start_round(campaign: Campaign) -> Job:
    campaign.batch_progress = 0
    campaign.save(update_fields=["batch_progress"])
    return jobs.enqueue(campaign, "round")


def _first_point_is_due(campaign: Campaign) -> bool:
    unfrozen = EvaluationSet.objects.filter(pk=campaign.evaluation_set_id or 0, frozen_at=None).first()
    if unfrozen is None or unfrozen.missing().exists():
        return False
    # A round that is on its way will freeze the set; one that failed waits for an admin or the next batch.
    latest = campaign.jobs.filter(kind="round").order_by("-pk").first()
    return latest is None or latest.state == Job.State.DONE


def _tagging_has_ended(campaign: Campaign) -> bool:
    """The last batch is seldom full."""
    limit = budget.total_cap(campaign, held=[]).highest_price()
    return not (budget.open_claims(campaign) or head_of_queue(campaign, 1, highest_price=limit))
