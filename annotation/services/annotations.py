"""Submitting and editing tags."""

import random
from collections.abc import Collection, Iterable

from django.db.models import QuerySet

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.queue import Claim
from annotation.models.tags import Annotation, AnnotationTag, Revision, Tag, VideoTag, tag_key
from annotation.prepared import prepared
from annotation.services import batches, claims, gold, jobs, ledger
from annotation.services.locking import locked
from annotation.services.tags import find_or_create, resolve_annotation_tags

# Suggestions follow rounds, but a young campaign's annotators should not wait a whole batch for them.
YOUNG_QUERIES = 400
EARLY_SUGGESTIONS_AT = (10, 25, 50)


@prepared
def _claims(pk: int) -> QuerySet[Claim]:
    return Claim.objects.select_related("video").filter(pk=pk)


@prepared
def _given_tags(video_id: int) -> QuerySet[AnnotationTag, tuple[int, str, int]]:
    """Of each paid annotation that is not a gold check: its key, its status, and one of its tags."""
    given = AnnotationTag.objects.filter(annotation__video=video_id)
    given = given.exclude(annotation__status=Annotation.Status.LATE)
    given = given.exclude(annotation__claim__kind=Claim.Kind.GOLD)
    return given.values_list("annotation", "annotation__status", "tag")


def submit(
    claim: Claim, texts: list[str], *, suggested: Collection[str] = (), seconds: float | None = None
) -> tuple[Annotation, bool]:
    """The claim's one annotation, and whether this call made it. Other tags on a later call are an edit."""
    with locked(claim.campaign_id) as campaign:
        [claim] = _claims(claim.pk)
        if claim.state == Claim.State.SUBMITTED and _repeats(campaign, claim.annotation, texts):
            return claim.annotation, False
        by_key = resolve_annotation_tags(campaign, texts)
        taken = {by_key[key].pk for key in map(tag_key, suggested) if key in by_key}
        if claim.state == Claim.State.SUBMITTED:
            _edit(claim.annotation, by_key.values(), taken)
            return claim.annotation, False
        payable = claim.state == Claim.State.OPEN or _can_accept_late(campaign, claim)
        claim.state = Claim.State.SUBMITTED
        claim.save(update_fields=["state"])
        annotation = Annotation.objects.create(
            claim=claim,
            campaign=campaign,
            video=claim.video,
            annotator_id=claim.annotator_id,
            status=status_on_arrival(campaign) if payable else Annotation.Status.LATE,
            seconds=seconds,
        )
        _write_tags(annotation, by_key.values(), taken)
        if payable:
            accept(campaign, annotation)
        return annotation, True


def status_on_arrival(campaign: Campaign) -> Annotation.Status:
    sampled = random.random() < campaign.review_share
    return Annotation.Status.IN_REVIEW if sampled else Annotation.Status.SUBMITTED


def accept(campaign: Campaign, annotation: Annotation, note: str = "") -> None:
    """Pay for an annotation and put its tags to use. Call it under the lock."""
    video, kind = annotation.video, annotation.claim.kind
    ledger.charge(campaign, annotation, annotation.claim.price, note)
    if kind == Claim.Kind.GOLD:
        gold.pause_if_below_threshold(campaign, annotation.annotator_id)
    else:
        overlap = kind == Claim.Kind.FIRST and random.random() < campaign.overlap_share
        Video.objects.filter(pk=video.pk).update(state=Video.State.TAGGED, wants_overlap=overlap)
        if refresh_video_tags(video) == 1 and not video.held_out:
            campaign.batch_progress += 1
            campaign.save(update_fields=["batch_progress"])
            if campaign.queries < YOUNG_QUERIES and campaign.batch_progress in EARLY_SUGGESTIONS_AT:
                jobs.enqueue(campaign, "suggestions")
    batches.start_round_if_due(campaign, check_evaluation=video.held_out)


def refresh_video_tags(video: Video) -> int:
    """Merge the video's annotations into its tags, and return how many were paid.

    A tag is kept if any annotator gave it; once a reviewer has approved some annotations, only those count.
    Call it under the lock.
    """
    rows = _given_tags(video.pk)
    approved = {tag for _, status, tag in rows if status in Annotation.APPROVED}
    tags = approved or {tag for _, status, tag in rows if status in Annotation.IN_USE}
    VideoTag.objects.filter(video=video, source=VideoTag.Source.ANNOTATED).delete()
    VideoTag.objects.bulk_create(
        VideoTag(video=video, tag_id=tag, source=VideoTag.Source.ANNOTATED) for tag in tags
    )
    return len({annotation for annotation, _, _ in rows})


def replace_tags(
    annotation: Annotation, tags: Iterable[Tag], taken: Collection[int] = (), reviewer_id: int | None = None
) -> None:
    """A tag that stays keeps its record of having been suggested."""
    kept = set(annotation.annotation_tags.filter(suggested=True).values_list("tag", flat=True))
    annotation.annotation_tags.all().delete()
    _write_tags(annotation, tags, kept.union(taken), reviewer_id)


def _repeats(campaign: Campaign, annotation: Annotation, texts: list[str]) -> bool:
    """A repeat changes nothing, even if a reviewer has corrected the tags or one was blocked meanwhile."""
    before = annotation.revisions.filter(by_reviewer=False).latest("pk").tags
    known = find_or_create(campaign, [*before, *texts], create=False)
    old, new = ({known.get(key, key) for key in map(tag_key, names) if key} for names in (before, texts))
    return old == new


def _can_accept_late(campaign: Campaign, claim: Claim) -> bool:
    for held in claims.expire_overdue(campaign):
        # The annotator was given the video again while these tags were on their way.
        if (held.video_id, held.annotator_id) == (claim.video_id, claim.annotator_id):
            claims.close(held, Claim.State.RELEASED)
    return claims.could_be_paid(campaign, claim)


def _edit(annotation: Annotation, tags: Iterable[Tag], taken: Collection[int]) -> None:
    replace_tags(annotation, tags, taken)
    if annotation.status in Annotation.APPROVED:
        annotation.status = Annotation.Status.IN_REVIEW
        annotation.save(update_fields=["status"])
    refresh_video_tags(annotation.video)


def _write_tags(
    annotation: Annotation, tags: Iterable[Tag], taken: Collection[int], reviewer_id: int | None = None
) -> None:
    distinct = list(dict.fromkeys(tags))
    AnnotationTag.objects.bulk_create(
        AnnotationTag(annotation=annotation, tag=tag, suggested=tag.pk in taken) for tag in distinct
    )
    Revision.objects.create(
        annotation=annotation,
        author_id=reviewer_id or annotation.annotator_id,
        by_reviewer=reviewer_id is not None,
        tags=[tag.name for tag in distinct],
    )
