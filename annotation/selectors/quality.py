"""What reviewers and admins need to judge the annotations."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

from django.db.models import Avg, Count, OuterRef, Q, QuerySet, Subquery

from annotation.models.campaigns import Campaign, Member, Role
from annotation.models.catalogue import LISTS, Video
from annotation.models.queue import Claim
from annotation.models.tags import Annotation, AnnotationTag
from annotation.selectors import agreement

DISPUTES_SHOWN = 10


@dataclass(frozen=True)
class AnnotatorQuality:
    member: Member
    annotations: int
    seconds: float | None
    accepted: int
    corrected: int
    rejected: int
    suggested_share: float
    pairs: int
    agreement: float | None
    gold_videos: int
    gold_score: float | None


@dataclass(frozen=True)
class Dispute:
    video: Video
    agreement: float


@dataclass(frozen=True)
class Quality:
    overlap_videos: int
    agreement: float | None
    identical_share: float | None
    disputes: list[Dispute]
    annotators: list[AnnotatorQuality]


def attention(campaign: Campaign) -> dict[str, int]:
    """How much waits for a reviewer or an admin."""
    return {
        "flagged": flagged_videos(campaign).count(),
        "late": campaign.annotations.filter(status=Annotation.Status.LATE).count(),
        "in_review": campaign.annotations.filter(status=Annotation.Status.IN_REVIEW).count(),
        "paused": campaign.members.exclude(pause_reason="").count(),
    }


def to_review(reviewer: Member, status: str = Annotation.Status.IN_REVIEW) -> QuerySet[Annotation]:
    waiting = reviewer.campaign.annotations.filter(status=status).order_by("pk")
    return waiting if reviewer.has_any(Role.ADMIN) else waiting.exclude(annotator=reviewer.user_id)


def flagged_videos(campaign: Campaign) -> QuerySet[Video]:
    """Each with `flagged_by` and `flag_note`."""
    report = Claim.objects.filter(video=OuterRef("pk"), state=Claim.State.FLAGGED).order_by("-pk")[:1]
    flagged = campaign.videos.filter(LISTS["excluded"]).exclude(exclusion=Video.Exclusion.ADMIN)
    return flagged.order_by("external_id").annotate(
        flagged_by=Subquery(report.values("annotator__username")),
        flag_note=Subquery(report.values("flag_note")),
    )


def gold_videos(campaign: Campaign) -> QuerySet[Video]:
    # Asked apart, or SQLite would walk the whole catalogue to spare itself a sort.
    gold = campaign.videos.filter(gold=True).values("pk")
    return Video.objects.filter(pk__in=gold).prefetch_related("gold_tags__tag").order_by("external_id")


def quality(campaign: Campaign) -> Quality:
    pairs = agreement.overlap_pairs(campaign)
    by_video: dict[int, list[float]] = defaultdict(list)
    by_annotator: dict[int, list[float]] = defaultdict(list)
    for video, one, other, similarity in pairs:
        for figures in by_video[video], by_annotator[one], by_annotator[other]:
            figures.append(similarity)
    means = {video: fmean(figures) for video, figures in by_video.items()}
    worst = sorted((video for video in means if means[video] < 1), key=means.__getitem__)[:DISPUTES_SHOWN]
    videos = Video.objects.in_bulk(worst)
    return Quality(
        overlap_videos=len(by_video),
        agreement=_mean([pair[3] for pair in pairs]),
        identical_share=_mean([pair[3] == 1 for pair in pairs]),
        disputes=[Dispute(videos[video], means[video]) for video in worst],
        annotators=_annotators(campaign, by_annotator),
    )


def _annotators(campaign: Campaign, similarities: dict[int, list[float]]) -> list[AnnotatorQuality]:
    verdicts = {status.value: Count("pk", filter=Q(status=status)) for status in Annotation.REVIEWED}
    work = campaign.annotations.values("annotator").annotate(
        annotations=Count("pk"), mean_seconds=Avg("seconds"), **verdicts
    )
    by_user = {row["annotator"]: row for row in work}
    given = AnnotationTag.objects.filter(annotation__campaign=campaign)
    origins = given.values_list("annotation__annotator", "suggested").annotate(count=Count("*"))
    tags = Counter({(user, suggested): count for user, suggested, count in origins})
    gold = agreement.gold_scores(campaign, agreement.gold_annotations(campaign))
    return [
        AnnotatorQuality(
            member=member,
            annotations=row["annotations"],
            seconds=row["mean_seconds"],
            **{verdict: row[verdict] for verdict in verdicts},
            suggested_share=tags[user, True] / max(tags[user, True] + tags[user, False], 1),
            pairs=len(similarities.get(user, [])),
            agreement=_mean(similarities.get(user, [])),
            gold_videos=len(gold.get(user, [])),
            gold_score=agreement.gold_score(gold.get(user, [])),
        )
        for member in campaign.members.select_related("user").order_by("user__username")
        if (row := by_user.get(user := member.user_id))
    ]


def _mean(figures: list[float]) -> float | None:
    return fmean(figures) if figures else None
