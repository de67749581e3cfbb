"""Playing the strategies again on a campaign's tagged videos."""

from django.db.models import Exists, OuterRef, Q

from annotation.errors import Conflict
from annotation.learning.replay import replay
from annotation.models.analysis import Replay
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.jobs import Job
from annotation.models.queue import Claim
from annotation.selectors.comparison import FEWEST_UNBIASED, STRATEGIES
from annotation.services import jobs
from annotation.services.job_runner import Run
from annotation.services.locking import locked

BATCHES = 5
FEWEST_VIDEOS = 2 * BATCHES
RANDOM_DRAWS = 3


def start(campaign: Campaign) -> None:
    """Replace the last comparison. Asking while one is on its way changes nothing."""
    with locked(campaign.pk) as campaign:
        if campaign.jobs.filter(kind="replay", state__in=Job.LIVE).exists():
            return
        if not campaign.rounds.filter(
            evaluation_set=campaign.evaluation_set_id or 0, auc__isnull=False
        ).exists():
            raise Conflict("Strategies can be compared once a round has measured AUC.", code="no_evaluation")
        pools = _pools(campaign)
        if len(pools["tagged"]) < FEWEST_VIDEOS:
            raise Conflict(
                f"A comparison needs {FEWEST_VIDEOS} tagged videos outside the evaluation set; "
                f"there are {len(pools['tagged'])}.",
                code="no_tags",
            )
        plays = [("tagged", strategy, 0) for strategy in STRATEGIES]
        if len(pools["unbiased"]) >= FEWEST_UNBIASED:
            plays += [("unbiased", "mval" if campaign.strategy == "random" else campaign.strategy, 0)]
            plays += [("unbiased", "random", seed) for seed in range(RANDOM_DRAWS)]
        Replay.objects.filter(campaign=campaign).delete()
        Replay.objects.create(
            campaign=campaign,
            evaluation_set_id=campaign.evaluation_set_id or 0,
            cost_aware=campaign.cost_aware,
            pools=pools,
            tagged_videos=len(pools["tagged"]),
            unbiased_videos=len(pools["unbiased"]),
            curves=[
                {"pool": pool, "strategy": name, "seed": seed, "points": None} for pool, name, seed in plays
            ],
        )
        jobs.enqueue(campaign, "replay")


def run_job(run: Run) -> None:
    """One curve a job, so that other work gets its turn between two."""
    stored = Replay.objects.filter(campaign=run.job.campaign_id).first()
    waiting = [curve for curve in stored.curves if curve["points"] is None] if stored else []
    if stored is None or not waiting:
        return
    curve, points = waiting[0], []
    step = f"Replaying {curve['strategy']}"
    run.progress(step)
    videos = stored.pools[curve["pool"]]
    for point in replay(stored.campaign_id, [curve["strategy"]], BATCHES, among=videos, seed=curve["seed"]):
        run.progress(step, point.round, point.rounds)
        points.append({"tagged": point.tagged, "cost": point.cost, "auc": point.auc})
    curve["points"] = points
    with run.commit() as campaign:
        if campaign.evaluation_set_id != stored.evaluation_set_id:
            raise Conflict("The evaluation set was renewed during the comparison. Start it again.")
        if Replay.objects.filter(pk=stored.pk).update(curves=stored.curves) and len(waiting) > 1:
            jobs.enqueue(campaign, "replay")


def _pools(campaign: Campaign) -> dict[str, list[int]]:
    """All tagged training videos, and those of them that no strategy chose: drawn by lot, or imported."""
    tagged = campaign.videos.filter(state=Video.State.TAGGED, held_out=False)
    first = Claim.objects.filter(video=OuterRef("pk"), kind=Claim.Kind.FIRST, state=Claim.State.SUBMITTED)
    unbiased = tagged.filter(~Q(Exists(first.filter(at_random=False))))
    return {
        "tagged": list(tagged.values_list("pk", flat=True)),
        "unbiased": list(unbiased.values_list("pk", flat=True)),
    }
