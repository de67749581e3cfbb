"""Drawing the held-out videos that a campaign's AUC is measured on."""

from django.contrib.auth.models import User
from django.db.models import Avg

from annotation.errors import Conflict
from annotation.learning.sampling import draw_evaluation_videos
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import USABLE, Video
from annotation.models.jobs import Job
from annotation.models.rounds import EvaluationSet, EvaluationVideo
from annotation.services import audit, jobs
from annotation.services.locking import locked

MAX_DEFAULT_SIZE = 200


def draw_if_absent(campaign: Campaign) -> None:
    """Call it under the lock. A campaign too small for a set gets one when it has grown."""
    if campaign.evaluation_set_id is not None or not campaign.record_count or _draw(campaign) is None:
        return
    # An earlier round saw the drawn videos' records, so its queue is replaced while they are being tagged.
    if campaign.active_round_id or campaign.jobs.filter(kind="round", state=Job.State.RUNNING).exists():
        jobs.enqueue(campaign, "round")


def renew(campaign: Campaign, actor: User | None) -> EvaluationSet:
    """Hand the old set's videos to training and draw another, which starts a new segment of the curve."""
    with locked(campaign.pk) as campaign:
        campaign.videos.filter(held_out=True).update(held_out=False)
        if (drawn := _draw(campaign)) is None:
            raise Conflict("The campaign has too few videos with records, or too small a budget, for a set.")
        audit.record(campaign, actor, "evaluation_renewed", "Renewed the evaluation set")
        jobs.enqueue(campaign, "round")
        return drawn


def planned_size(campaign: Campaign) -> int:
    if campaign.evaluation_size is not None:
        return campaign.evaluation_size
    limits = [MAX_DEFAULT_SIZE, campaign.video_count // 5]
    if campaign.max_queries is not None:
        limits.append(campaign.max_queries // 10)
    if campaign.max_spend is not None and min(limits):
        mean_price = campaign.videos.aggregate(price=Avg("price"))["price"]
        limits.append(int(campaign.max_spend / mean_price) // 10)
    return min(limits)


def _draw(campaign: Campaign) -> EvaluationSet | None:
    if not (size := planned_size(campaign)):
        return None
    eligible = campaign.videos.filter(USABLE, frequency__gt=0)
    candidates = list(eligible.order_by("external_id").values_list("pk", "frequency"))
    # Something must be left to train on.
    if (size := min(size, len(candidates) - 1)) < 1:
        return None
    weights = draw_evaluation_videos(candidates, size, seed=campaign.evaluation_sets.count())
    drawn = EvaluationSet.objects.create(campaign=campaign)
    EvaluationVideo.objects.bulk_create(
        EvaluationVideo(evaluation_set=drawn, video_id=video_id, weight=weight)
        for video_id, weight in weights.items()
    )
    Video.objects.filter(pk__in=drawn.videos.values("video_id")).update(held_out=True)
    campaign.evaluation_set = drawn
    campaign.save(update_fields=["evaluation_set"])
    return drawn
