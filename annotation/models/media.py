from django.db import models

from annotation.models.catalogue import Video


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
    def copy_name(self) -> str:
        return f"{self.folder}/playable.{self.format}"


class MediaAttempt(models.Model):
    """A media job's hold on a video. It lasts as long as that job's lease, and goes when the work is stored."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="media_attempt")
    lease = models.UUIDField(null=True)
    count = models.PositiveSmallIntegerField(default=0)
