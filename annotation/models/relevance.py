from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video


class RelevanceList(models.Model):
    """An imported list. A video without one gets its list from co-watching."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="relevance_list")
    # Primary keys of videos, best first; some may since have been deleted.
    relevant = models.JSONField()


class ServingModel(models.Model):
    """One version of the model that answers for recommendations. The newest is in use."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="serving_models")
    version = models.PositiveIntegerField()
    file = models.CharField(max_length=200)
    # The campaign's counters that it was trained at, and a digest of its tags.
    data_version = models.CharField(max_length=100)
    tags_digest = models.CharField(max_length=32)

    videos = models.PositiveIntegerField()
    tagged = models.PositiveIntegerField()
    watches = models.PositiveBigIntegerField()
    lists = models.PositiveIntegerField()
    imported_lists = models.PositiveIntegerField()

    judged_viewers = models.PositiveIntegerField(default=0)
    recall = models.FloatField(null=True)
    most_popular_recall = models.FloatField(null=True)
    seconds = models.FloatField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "version"], name="one_serving_version")]

    @staticmethod
    def data_version_of(campaign: Campaign) -> str:
        """Changes with everything but the tags, which change at each annotation and wait for its round."""
        versions = campaign.catalogue_version, campaign.records_version, campaign.features_version
        counts = campaign.video_count, campaign.viewer_count, campaign.record_count
        return ".".join(map(str, versions + counts))


class MethodComparison(models.Model):
    """hit@k and recall@k of each relevance method, on videos held out from it."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="method_comparison")
    videos = models.PositiveIntegerField()
    tagged = models.PositiveIntegerField()
    queries = models.PositiveIntegerField()
    # A list of {"method", "figures": [[name, value], ...]}; PostgreSQL would reorder an object's keys.
    methods = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
