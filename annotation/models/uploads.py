from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign

MAX_UPLOAD_NAME_LENGTH = 255


class Upload(models.Model):
    """A file sent from a browser or the API, waiting to be imported."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="uploads", db_index=False)
    # The sender's name for it is only a label: the stored name never derives a path from it.
    name = models.CharField(max_length=MAX_UPLOAD_NAME_LENGTH)
    stored_name = models.CharField(max_length=200)
    size = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="one_upload_name")]
