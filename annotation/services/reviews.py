"""A reviewer's verdict on an annotation."""

from django.utils import timezone

from annotation.errors import Conflict, Forbidden
from annotation.models.campaigns import Campaign, Member, Role
from annotation.models.catalogue import Video
from annotation.models.queue import Claim
from annotation.models.tags import Annotation
from annotation.services import annotations, jobs, queue
from annotation.services.locking import locked
from annotation.services.tags import resolve_annotation_tags


def approve(
    annotation: Annotation,
    reviewer: Member,
    texts: list[str] | None = None,
    *,
    note: str = "",
    revision: int | None = None,
) -> Annotation:
    """Accept it, or correct it if `texts` are other tags. `revision` is the one that the reviewer saw."""
    with locked(annotation.campaign_id) as campaign:
        _check(annotation, reviewer, revision)
        if texts is not None:
            tags = resolve_annotation_tags(campaign, texts).values()
            if {tag.pk for tag in tags} != set(annotation.annotation_tags.values_list("tag", flat=True)):
                annotations.replace_tags(annotation, tags, reviewer_id=reviewer.user_id)
        corrected = annotation.revisions.latest("pk").by_reviewer
        status = Annotation.Status.CORRECTED if corrected else Annotation.Status.ACCEPTED
        _record(annotation, reviewer, status, note)
        annotations.refresh_video_tags(annotation.video)
        return annotation


def reject(
    annotation: Annotation, reviewer: Member, *, note: str = "", revision: int | None = None
) -> Annotation:
    """It stays paid. A video left without tags returns to the queue."""
    with locked(annotation.campaign_id) as campaign:
        annotation.refresh_from_db()
        if annotation.status != Annotation.Status.REJECTED:
            _check(annotation, reviewer, revision)
            _record(annotation, reviewer, Annotation.Status.REJECTED, note)
            annotations.refresh_video_tags(annotation.video)
            _requeue_if_untagged(campaign, annotation.video)
        return annotation


def _check(annotation: Annotation, reviewer: Member, revision: int | None) -> None:
    annotation.refresh_from_db()
    if annotation.annotator_id == reviewer.user_id and not reviewer.has_any(Role.ADMIN):
        raise Forbidden("Your own annotations are for someone else to review.")
    if annotation.status == Annotation.Status.REJECTED:
        raise Conflict("This annotation was rejected, and its video went back to the queue.", code="rejected")
    if annotation.status == Annotation.Status.LATE:
        raise Conflict("This annotation came late. It is not used until an admin pays it.", code="late")
    if revision is not None and revision != annotation.revisions.latest("pk").pk:
        raise Conflict("The tags have changed since you opened them. Reload to see how.", code="changed")


def _record(annotation: Annotation, reviewer: Member, status: Annotation.Status, note: str) -> None:
    annotation.status, annotation.review_note = status, note
    annotation.reviewer_id, annotation.reviewed_at = reviewer.user_id, timezone.now()
    annotation.save(update_fields=["status", "review_note", "reviewer", "reviewed_at"])


def _requeue_if_untagged(campaign: Campaign, video: Video) -> None:
    row = campaign.videos.filter(pk=video.pk, state=Video.State.TAGGED)
    if video.video_tags.in_use().exists() or not row.exists():
        return
    # Someone who is giving a second opinion is now giving the first.
    holder = video.claims.filter(state=Claim.State.OPEN).exclude(kind=Claim.Kind.GOLD).first()
    if holder:
        holder.kind = Claim.Kind.FIRST
        holder.save(update_fields=["kind"])
    # Its score was of a video that the model had seen tagged.
    row.update(
        state=Video.State.CLAIMED if holder else Video.State.OPEN, wants_overlap=False, inconsistency=None
    )
    queue.rerank(campaign, campaign.videos.filter(pk=video.pk))
    jobs.enqueue(campaign, "suggestions")
