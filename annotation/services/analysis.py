"""After a round: its statistics, the campaign's outlook, and the automatic stop."""

from datetime import timedelta

from django.db.models import Avg, Count, FloatField, Sum
from django.db.models.functions import Cast, TruncDate

from annotation.learning import statistics
from annotation.models.analysis import Outlook, RoundAnalysis
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import LEFT_TO_TAG, QUEUE_ORDER
from annotation.models.rounds import Round
from annotation.models.tags import VideoTag
from annotation.services import campaigns
from annotation.services.job_runner import Run

TOP_TAGS = 30
DAYS = 60


def run_job(run: Run) -> None:
    """Each round ends with this. As a job of its own it brings the forecast up to new prices."""
    campaign = Campaign.objects.get(pk=run.job.campaign_id)
    latest = campaign.rounds.order_by("number").last()
    # A round that is still training its no-tags model will come here itself.
    if latest is None or (latest.predictions_file and not latest.no_tags_file):
        return
    run.progress("Measuring the gain")
    for finished in campaign.rounds.filter(analysis=None, number__lte=latest.number).order_by("number"):
        analysis = statistics.analyse(finished)
        curve = [*_curve(finished), analysis] if finished == latest and analysis.draws else []
        with run.commit() as campaign:
            if not RoundAnalysis.objects.filter(round=finished).exists():
                if finished == latest:
                    _stop_if_due(campaign, analysis, curve)
                analysis.save()
    outlook = _outlook(campaign, latest)
    with run.commit():
        if not Outlook.objects.filter(campaign=campaign, round__number__gt=latest.number).exists():
            outlook.save()


def _curve(finished: Round) -> list[RoundAnalysis]:
    """The analysed rounds up to this one that share its model and its evaluation set."""
    segment = RoundAnalysis.objects.filter(
        round__evaluation_set=finished.evaluation_set_id or 0,
        round__model=finished.model,
        round__number__lte=finished.number,
    )
    return list(segment.exclude(draws=None).select_related("round").order_by("round__number"))


def _stop_if_due(campaign: Campaign, latest: RoundAnalysis, curve: list[RoundAnalysis]) -> None:
    finished, target = latest.round, campaign.target_auc
    if campaign.state != Campaign.State.OPEN or finished.evaluation_set_id != campaign.evaluation_set_id:
        return
    stops = RoundAnalysis.objects.filter(round__evaluation_set=finished.evaluation_set_id or 0)
    # Whoever resumed after a stop has seen the rounds up to it.
    resumed = max((row for row, analysis in enumerate(curve) if analysis.stopped_flat), default=0)
    if (
        target is not None
        and finished.auc is not None
        and finished.auc >= target
        and not stops.filter(stopped_at_target__gte=target).exists()
    ):
        latest.stopped_at_target = target
        reason = f"Round {finished.number} reached the target AUC of {target:g}, with {finished.auc:.3f}."
    elif campaign.stop_when_flat and statistics.has_plateaued([*map(statistics.point_of, curve[resumed:])]):
        latest.stopped_flat = True
        reason = (
            f"Gains have flattened: the three rounds up to round {finished.number} brought no clear gain."
        )
    else:
        return
    campaigns.set_state(campaign, Campaign.State.PAUSED, None, reason)


def _outlook(campaign: Campaign, latest: Round) -> Outlook:
    curve = _curve(latest)
    points = [statistics.point_of(analysis) for analysis in curve]
    left = campaign.videos.filter(LEFT_TO_TAG, held_out=False).order_by(*QUEUE_ORDER)
    queue = list(left.values_list(Cast("price", FloatField()), "frequency"))
    prices = [price for price, _ in queue]
    useful = max((place for place, (_, records) in enumerate(queue, 1) if records), default=0)
    learned = VideoTag.objects.in_use().filter(tag__campaign=campaign)
    tags = list(
        learned.values_list("tag__name")
        .annotate(videos=Count("video", distinct=True))
        .order_by("-videos", "tag__name")
    )
    recent = campaign.ledger.filter(created_at__gt=latest.finished_at - timedelta(days=DAYS))
    days = recent.values_list(TruncDate("created_at")).annotate(
        Sum("queries"), Count("annotator", distinct=True)
    )
    return Outlook(
        campaign=campaign,
        round=latest,
        points=len(statistics.rising(points)),
        flat_rounds=statistics.flat_rounds(points),
        plateaued=statistics.has_plateaued(points),
        forecast=statistics.forecast_rows(points, prices, useful, _queries_per_video(campaign)),
        videos_left=len(prices),
        tags_in_use=len(tags),
        top_tags=[{"tag": name, "videos": videos} for name, videos in tags[:TOP_TAGS]],
        days=[
            {"day": day.isoformat(), "queries": paid, "annotators": people}
            for day, paid, people in sorted(days)
        ],
        seconds_per_query=campaign.annotations.aggregate(mean=Avg("seconds"))["mean"],
    )


def _queries_per_video(campaign: Campaign) -> float:
    """Overlap and gold are paid for, but add no tagged video."""
    return (1 + campaign.overlap_share) / max(1 - campaign.gold_share, 0.01)
