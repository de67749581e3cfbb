"""Submitting and editing tags."""

from collections.abc import Collection

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.queue import Claim
from annotation.models.tags import Annotation, AnnotationTag, Revision, Tag, VideoTag, tag_key
from annotation.selectors import budget
from annotation.services import batches, claims, ledger
from annotation.services.locking import locked
from annotation.services.tags import resolve_annotation_tags


def submit(
    claim: Claim, texts: list[str], *, suggested: Collection[str] = (), seconds: float | None = None
) -> tuple[Annotation, bool]:
    """The claim's one annotation, and whether this call made it. Other tags on a later call are an edit."""
    with locked(claim.campaign_id) as campaign:
        claim = Claim.objects.select_related("video").get(pk=claim.pk)
        by_key = resolve_annotation_tags(campaign, texts)
        taken = {by_key[key] for key in map(tag_key, suggested) if key in by_key}
        tags = {tag: tag in taken for tag in by_key.values()}
        if claim.state == Claim.State.SUBMITTED:
            _edit(campaign, claim.annotation, tags)
            return claim.annotation, False
        payable = claim.state == Claim.State.OPEN or _can_accept_late(campaign, claim)
        claim.state = Claim.State.SUBMITTED
        claim.save(update_fields=["state"])
        annotation = Annotation.objects.create(
            claim=claim,
            campaign=campaign,
            video=claim.video,
            annotator_id=claim.annotator_id,
            status=Annotation.Status.SUBMITTED if payable else Annotation.Status.LATE,
            seconds=seconds,
        )
        _write_tags(annotation, tags)
        if payable:
            _accept(campaign, annotation)
        return annotation, True


def refresh_video_tags(campaign: Campaign, video: Video) -> None:
    """Make the video's annotated tags follow its annotations. Call it under the lock."""
    in_use = AnnotationTag.objects.filter(annotation__video=video, annotation__status__in=Annotation.IN_USE)
    VideoTag.objects.filter(video=video, source=VideoTag.Source.ANNOTATED).delete()
    VideoTag.objects.bulk_create(
        VideoTag(video=video, tag_id=tag_id, source=VideoTag.Source.ANNOTATED)
        for tag_id in set(in_use.values_list("tag_id", flat=True))
    )
    campaign.bump("tags_version")


def _can_accept_late(campaign: Campaign, claim: Claim) -> bool:
    claims.expire_overdue(campaign)
    free = Video.objects.filter(pk=claim.video_id, state=Video.State.OPEN, exclusion="").exists()
    return free and budget.can_pay(campaign, claim.annotator_id, claim.price)


def _accept(campaign: Campaign, annotation: Annotation) -> None:
    video = annotation.video
    ledger.charge(campaign, annotation, annotation.claim.price)
    Video.objects.filter(pk=video.pk).update(state=Video.State.TAGGED)
    refresh_video_tags(campaign, video)
    if not video.held_out:
        campaign.batch_progress += 1
        campaign.save(update_fields=["batch_progress"])
    batches.start_round_if_due(campaign, check_evaluation=video.held_out)


def _edit(campaign: Campaign, annotation: Annotation, tags: dict[Tag, bool]) -> None:
    if set(annotation.annotation_tags.values_list("tag_id", flat=True)) != {tag.pk for tag in tags}:
        annotation.annotation_tags.all().delete()
        _write_tags(annotation, tags)
        refresh_video_tags(campaign, annotation.video)


def _write_tags(annotation: Annotation, tags: dict[Tag, bool]) -> None:
    AnnotationTag.objects.bulk_create(
        AnnotationTag(annotation=annotation, tag=tag, suggested=suggested) for tag, suggested in tags.items()
    )
    Revision.objects.create(
        annotation=annotation, author_id=annotation.annotator_id, tags=[tag.name for tag in tags]
    )
