"""Finished rounds with their statistics, and the videos that each one picked."""

from django.db.models import Exists, F, Max, OuterRef, Prefetch, Q, QuerySet

from annotation.errors import Missing
from annotation.models.campaigns import Campaign
from annotation.models.queue import Claim
from annotation.models.rounds import EvaluationVideo, Round
from annotation.models.tags import AnnotationTag

CHART_POINTS = 120
STATISTICS = (
    "auc_low",
    "auc_high",
    "change",
    "change_low",
    "change_high",
    "gain_low",
    "gain_high",
    "coverage",
)
PICK_REASONS = {
    "strategy": "Highest score",
    "frequency": "Most records, before any model",
    "evaluation": "Evaluation video",
    "pinned": "Pinned by an admin",
    "random": "Picked at random",
    "overlap": "Second opinion",
    "gold": "Gold check",
}


def finished_rounds(campaign: Campaign) -> QuerySet[Round]:
    """Each also has its `STATISTICS`, which are None for a moment after it ends, and `gain` over no tags."""
    statistics = {name: F(f"analysis__{name}") for name in STATISTICS}
    return campaign.rounds.annotate(gain=F("auc") - F("auc_no_tags"), **statistics).order_by("number")


def round_numbered(campaign: Campaign, number: int) -> Round:
    if (found := finished_rounds(campaign).filter(number=number).first()) is None:
        raise Missing(f"There is no round {number}.")
    return found


def charted_rounds(campaign: Campaign) -> list[Round]:
    """Every round, or of a long campaign an even sample that ends with the last."""
    last = campaign.rounds.aggregate(last=Max("number", default=0))["last"]
    step = max(-(-last // CHART_POINTS), 1)
    return list(finished_rounds(campaign).filter(number__in={1, *range(last, 0, -step)}))


def changes_between(before: Round, after: Round) -> list[str]:
    changes = [
        f"{name.capitalize()}: {getattr(after, name)}"
        for name in ("model", "strategy")
        if getattr(before, name) != getattr(after, name)
    ]
    if before.evaluation_set_id and before.evaluation_set_id != after.evaluation_set_id:
        changes.append("New evaluation set")
    return changes


def picks(finished: Round) -> QuerySet[Claim]:
    """What was tagged from this round's queue. The first round also lists what was tagged before it."""
    source = Q(round=finished)
    if finished.number == 1:
        source |= Q(round=None)
    claims = Claim.objects.filter(source, campaign=finished.campaign_id, state=Claim.State.SUBMITTED)
    tags = Prefetch("annotation__annotation_tags", AnnotationTag.objects.select_related("tag"))
    drawn = EvaluationVideo.objects.filter(
        video=OuterRef("video"), evaluation_set__created_at__lte=OuterRef("created_at")
    )
    return (
        claims.annotate(for_evaluation=Exists(drawn))
        .select_related("video", "annotation")
        .prefetch_related(tags)
        .order_by("pk")
    )


def tags_given(claim: Claim) -> list[str]:
    return sorted(row.tag.name for row in claim.annotation.annotation_tags.all())


def why_picked(claim: Claim) -> str:
    """One of `PICK_REASONS`, for a claim from `picks`."""
    if claim.kind != Claim.Kind.FIRST:
        return claim.kind
    if claim.at_random:
        return "random"
    if claim.for_evaluation:  # type: ignore[attr-defined]
        return "evaluation"
    if claim.video.pinned:
        return "pinned"
    return "strategy" if claim.round_id else "frequency"
