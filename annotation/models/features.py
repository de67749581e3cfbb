from django.db import models

from annotation.models.campaigns import Campaign

READY_MADE = "ready-made"


class FeatureBlock(models.Model):
    """Visual features of some videos, as files that never change. For a video, the newest block wins.

    A campaign's blocks are all of one encoder.
    """

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="feature_blocks")
    encoder = models.CharField(max_length=30)
    width = models.PositiveIntegerField()
    rows = models.PositiveIntegerField()
    folder = models.CharField(max_length=200)
    version = models.PositiveSmallIntegerField(default=1)


class Whitening(models.Model):
    """The PCA through which a campaign's `inception` features are read."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="whitening")
    folder = models.CharField(max_length=200)
    videos = models.PositiveIntegerField()


class DiscardedFolder(models.Model):
    """Stored files that nothing refers to any more. They stay a while, for whoever is still reading them."""

    name = models.CharField(max_length=200)
    since = models.DateTimeField(auto_now_add=True)
