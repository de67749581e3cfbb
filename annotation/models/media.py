from django.db import models

from annotation.models.catalogue import Video
from annotation.storage import STORED_SOURCE_PREFIX


class Media(models.Model):
    """The files made from a video's source, in one folder of the file store."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="media")
    source = models.TextField()
    folder = models.CharField(max_length=200)
    format = models.CharField(max_length=4)
    # Otherwise browsers are given the source itself.
    has_copy = models.BooleanField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    tiles = models.PositiveSmallIntegerField()

    @property
    def playable(self) -> str:
        """What browsers are given, spelled like a video's source."""
        return f"{STORED_SOURCE_PREFIX}{self.folder}/playable.{self.format}" if self.has_copy else self.source


class MediaHold(models.Model):
    """Keeps other workers off a video: while its job's lease lasts, or until a retry is due."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="media_hold")
    lease = models.UUIDField(null=True)
    failures = models.PositiveSmallIntegerField(default=0)
    retry_at = models.DateTimeField(null=True)
