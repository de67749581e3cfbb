from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video, Viewer
from annotation.models.money import money_field
from annotation.models.tags import Tag


class EvaluationSet(models.Model):
    """The held-out videos behind one segment of the curve."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="evaluation_sets")
    created_at = models.DateTimeField(default=timezone.now)
    frozen_at = models.DateTimeField(null=True)

    def missing(self) -> "QuerySet[EvaluationVideo]":
        """Those neither tagged nor dropped: no AUC is shown while there are any."""
        settled = (
            Q(video__state=Video.State.TAGGED)
            | ~Q(video__exclusion="")
            | Q(video__media_state=Video.MediaState.FAILED)
        )
        return self.videos.exclude(settled)


class EvaluationVideo(models.Model):
    evaluation_set = models.ForeignKey(EvaluationSet, models.CASCADE, related_name="videos")
    video = models.ForeignKey(Video, models.CASCADE, related_name="+")
    # One over its chance of being drawn.
    weight = models.FloatField()
    frozen_tags = models.ManyToManyField(Tag, related_name="+")


class EvaluationRecord(models.Model):
    """A real or drawn record of an evaluation video, as it stood when the set was frozen."""

    evaluation_video = models.ForeignKey(EvaluationVideo, models.CASCADE, related_name="records")
    viewer = models.ForeignKey(Viewer, models.CASCADE, related_name="+")
    watched = models.BooleanField()


class TextBlock(models.Model):
    """Embedded tags or captions, as a file that never changes. A text's hash finds its vector."""

    class Kind(models.TextChoices):
        TAGS = "tags"
        CAPTIONS = "captions"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="text_blocks")
    encoder = models.CharField(max_length=30)
    kind = models.CharField(max_length=10, choices=Kind)
    file = models.CharField(max_length=200)


class ViewReduction(models.Model):
    """The PCA of the visual view or of the captions, stored so that every worker uses the same one."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="reductions")
    view = models.CharField(max_length=10)
    space = models.CharField(max_length=250)
    file = models.CharField(max_length=200)
    # It was fitted to so many videos, from the blocks up to this one.
    rows = models.PositiveIntegerField()
    last_block = models.PositiveBigIntegerField()


class Round(models.Model):
    """A finished round. One that is running or has failed is only a job."""

    MODEL_FILES = ("model_file", "no_tags_model_file", "scores_file")

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    queries = models.IntegerField()
    spent = money_field()
    tagged = models.PositiveIntegerField(default=0)
    model = models.CharField(max_length=30)
    strategy = models.CharField(max_length=30)
    evaluation_set = models.ForeignKey(EvaluationSet, models.SET_NULL, null=True, related_name="rounds")
    auc = models.FloatField(null=True)
    viewer_auc = models.FloatField(null=True)
    log_loss = models.FloatField(null=True)
    v2t_error = models.FloatField(null=True)
    seconds = models.FloatField(default=0)
    finished_at = models.DateTimeField(default=timezone.now)

    # On the same evaluation records as `auc`. The one with no tags is filled in after the queue is out.
    auc_tags_hidden = models.FloatField(null=True)
    auc_no_tags = models.FloatField(null=True)
    auc_viewer_bias = models.FloatField(null=True)
    negatives_drawn = models.BooleanField(default=False)

    # Names in the file store. Those in `MODEL_FILES` are cleared when it is pruned.
    model_file = models.CharField(max_length=200, blank=True)
    no_tags_model_file = models.CharField(max_length=200, blank=True)
    scores_file = models.CharField(max_length=200, blank=True)
    predictions_file = models.CharField(max_length=200, blank=True)
    no_tags_file = models.CharField(max_length=200, blank=True)

    # What the model's input columns mean.
    visual_reduction = models.ForeignKey(ViewReduction, models.RESTRICT, null=True, related_name="+")
    caption_reduction = models.ForeignKey(ViewReduction, models.RESTRICT, null=True, related_name="+")
    text_encoder = models.CharField(max_length=30, blank=True)

    # Digests of all that the model learned from but tags, and of the tags.
    data_digest = models.CharField(max_length=32, blank=True)
    tags_digest = models.CharField(max_length=32, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "number"], name="one_round_number")]
