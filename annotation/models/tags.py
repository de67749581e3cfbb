import unicodedata
from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.queue import Claim

MAX_TAG_LENGTH = 100
MAX_TAGS_PER_ANNOTATION = 100

# Zero-width space, word joiner, byte-order mark and soft hyphen: pasted along, never meant.
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad"))


def tag_name(text: str) -> str:
    """A tag as it is shown: one Unicode form, single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_INVISIBLE)).split())


def tag_key(text: str) -> str:
    """What two spellings of one tag have in common."""
    return unicodedata.normalize("NFKC", tag_name(text).casefold())


class Tag(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tags", db_index=False)
    name = models.TextField()
    key = models.TextField()
    blocked = models.BooleanField(default=False, db_default=False)
    alias_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="aliases")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="one_tag_key")]

    def __str__(self) -> str:
        return self.name


class VideoTagQuerySet(models.QuerySet["VideoTag"]):
    def in_use(self) -> Self:
        """What models learn from, and what pages and exports call a video's tags."""
        return self.filter(tag__blocked=False).exclude(source=VideoTag.Source.HINT)


class VideoTag(models.Model):
    """A tag that a video has now."""

    class Source(models.TextChoices):
        ANNOTATED = "annotated"
        IMPORTED = "imported"
        HINT = "hint"

    video = models.ForeignKey(Video, models.CASCADE, related_name="video_tags", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="video_tags", db_index=False)
    source = models.CharField(max_length=10, choices=Source)

    objects = VideoTagQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["video", "tag", "source"], name="one_video_tag")]
        indexes = [models.Index(fields=["tag", "video"], name="videos_of_tag")]


class GoldTag(models.Model):
    """Part of the answer that annotators of a gold video are scored against."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="gold_tags", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="gold_tags")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["video", "tag"], name="one_gold_tag")]


class Annotation(models.Model):
    class Status(models.TextChoices):
        SUBMITTED = "submitted"
        IN_REVIEW = "in_review"
        ACCEPTED = "accepted"
        CORRECTED = "corrected"
        REJECTED = "rejected"
        LATE = "late", "Late and unpaid"

    IN_USE = (Status.SUBMITTED, Status.IN_REVIEW, Status.ACCEPTED, Status.CORRECTED)
    APPROVED = (Status.ACCEPTED, Status.CORRECTED)
    REVIEWED = (*APPROVED, Status.REJECTED)

    claim = models.OneToOneField(Claim, models.CASCADE, related_name="annotation")
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="annotations", db_index=False)
    video = models.ForeignKey(Video, models.CASCADE, related_name="annotations")
    annotator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="annotations")
    status = models.CharField(max_length=10, choices=Status, default=Status.SUBMITTED)
    seconds = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    reviewed_at = models.DateTimeField(null=True)
    review_note = models.CharField(max_length=500, blank=True, default="", db_default="")
    # A gold annotation counts towards one pause at most, so that a resumed annotator starts afresh.
    led_to_pause = models.BooleanField(default=False, db_default=False)

    class Meta:
        indexes = [models.Index(fields=["campaign", "status"], name="annotation_by_status")]


class AnnotationTag(models.Model):
    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="annotation_tags", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="annotation_tags")
    suggested = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["annotation", "tag"], name="one_annotation_tag")]


class Revision(models.Model):
    """An annotation's tags as they were written, at its submit and at each edit."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="revisions")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    by_reviewer = models.BooleanField(default=False, db_default=False)
    tags = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)


class Suggester(models.Model):
    """A file that tag suggestions are computed from."""

    class Kind(models.TextChoices):
        LEARNED = "learned"
        ZERO_SHOT = "zero_shot"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="suggesters", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    file = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "kind"], name="one_suggester")]
