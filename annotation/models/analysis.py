"""Statistics that a worker computes after each round, so that pages only read them."""

from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.rounds import EvaluationSet, Round


class RoundAnalysis(models.Model):
    """Each `_low` and `_high` bounds a 90% interval from a bootstrap over the evaluation videos."""

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True, related_name="analysis")
    auc_low = models.FloatField(null=True)
    auc_high = models.FloatField(null=True)
    # Paired with the round before, on the same evaluation set.
    change = models.FloatField(null=True)
    change_low = models.FloatField(null=True)
    change_high = models.FloatField(null=True)
    # Paired with the model that has no tags.
    gain_low = models.FloatField(null=True)
    gain_high = models.FloatField(null=True)
    coverage = models.FloatField(null=True)
    # The bootstrap's AUCs, to pair with later rounds, in the versioned format of stored arrays.
    draws = models.BinaryField(null=True)

    # Why this round paused the campaign. The same evidence never pauses it twice.
    stopped_flat = models.BooleanField(default=False)
    stopped_at_target = models.FloatField(null=True)


class Outlook(models.Model):
    """Where a campaign stands after its latest round."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="outlook")
    round = models.ForeignKey(Round, models.CASCADE, related_name="+")
    points = models.PositiveIntegerField(default=0)
    flat_rounds = models.PositiveIntegerField(default=0)
    plateaued = models.BooleanField(default=False)
    # Rows of further queries, their cost, and the low, expected and high gain, up to the queue's end.
    forecast = models.JSONField(default=list)
    videos_left = models.PositiveIntegerField(default=0)

    tags_in_use = models.PositiveIntegerField(default=0)
    top_tags = models.JSONField(default=list)
    days = models.JSONField(default=list)
    seconds_per_query = models.FloatField(null=True)


class Replay(models.Model):
    """The latest comparison of strategies on a campaign's tagged videos."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="replay")
    evaluation_set = models.ForeignKey(EvaluationSet, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    cost_aware = models.BooleanField()
    # Primary keys by pool, fixed at the start so that every strategy picks among the same videos.
    pools = models.JSONField()
    tagged_videos = models.PositiveIntegerField()
    unbiased_videos = models.PositiveIntegerField()
    # Each has a pool, a strategy, a seed, and once it is played, points of videos, cost and AUC.
    curves = models.JSONField()
