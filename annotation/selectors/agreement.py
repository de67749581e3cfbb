"""How well annotators agree with each other and with gold answers."""

from collections import defaultdict
from collections.abc import Hashable, Set
from itertools import combinations
from statistics import fmean

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from annotation.models.campaigns import Campaign
from annotation.models.queue import Claim
from annotation.models.tags import Annotation, GoldTag, Revision, tag_key

# An annotator's gold score is the mean over their latest gold videos.
GOLD_WINDOW = 20
FEWEST_TO_PAUSE = 3
FEW_NAMES = 2000


def similarity(one: Set[Hashable], other: Set[Hashable]) -> float:
    """Dice's coefficient, which is also the F1 of either set against the other."""
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0


def own_tags(campaign: Campaign, annotations: QuerySet[Annotation]) -> dict[int, set[int | str]]:
    """What each annotation's author last wrote, before any correction, in today's vocabulary.

    Blocked tags are left out, and a name that has left the vocabulary stands for itself.
    """
    revisions = Revision.objects.filter(annotation__in=annotations, by_reviewer=False).order_by("pk")
    written = dict(revisions.values_list("annotation", "tags"))
    keys = {name: tag_key(name) for name in {name for names in written.values() for name in names}}
    known = campaign.tags.filter(key__in=keys.values()) if len(keys) < FEW_NAMES else campaign.tags.all()
    meaning = dict(known.values_list("key", Coalesce("alias_of", "pk")))
    blocked = set(campaign.tags.filter(blocked=True).values_list("pk", flat=True))
    return {
        pk: {meaning.get(keys[name], keys[name]) for name in names} - blocked for pk, names in written.items()
    }


def gold_annotations(campaign: Campaign) -> QuerySet[Annotation]:
    gold = campaign.videos.filter(gold=True)
    given = Annotation.objects.filter(video__in=gold, claim__kind=Claim.Kind.GOLD)
    return given.exclude(status=Annotation.Status.LATE)


def gold_scores(campaign: Campaign, annotations: QuerySet[Annotation]) -> dict[int, list[float]]:
    """By annotator, newest first."""
    answers: dict[int, set[int | str]] = defaultdict(set)
    expected = GoldTag.objects.filter(video__in=annotations.values("video"), tag__blocked=False)
    for video, tag in expected.values_list("video", "tag"):
        answers[video].add(tag)
    rows = list(annotations.order_by("-pk").values_list("pk", "annotator", "video"))
    tags, scores = own_tags(campaign, annotations), defaultdict(list)
    for pk, annotator, video in rows:
        scores[annotator].append(similarity(tags[pk], answers[video]))
    return dict(scores)


def gold_score(scores: list[float]) -> float | None:
    return fmean(scores[:GOLD_WINDOW]) if scores else None


def overlap_pairs(campaign: Campaign) -> list[tuple[int, int, int, float]]:
    """(video, annotator, other annotator, similarity) for each two people who tagged one video."""
    repeated = campaign.claims.filter(state=Claim.State.SUBMITTED, kind=Claim.Kind.OVERLAP).values("video")
    annotations = Annotation.objects.filter(video__in=repeated).exclude(claim__kind=Claim.Kind.GOLD)
    annotations = annotations.exclude(status=Annotation.Status.LATE)
    by_video = defaultdict(list)
    for pk, video, annotator in annotations.order_by("pk").values_list("pk", "video", "annotator"):
        by_video[video].append((pk, annotator))
    tags = own_tags(campaign, annotations)
    return [
        (video, one, other, similarity(tags[first], tags[second]))
        for video, given in by_video.items()
        for (first, one), (second, other) in combinations(given, 2)
        if one != other
    ]
