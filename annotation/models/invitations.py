from django.conf import settings
from django.db import models

from annotation.models.campaigns import Campaign


class Invitation(models.Model):
    """A link that works once: using it deletes the row. With no campaign it makes the first account."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, null=True, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    roles = models.JSONField(default=list)
    note = models.CharField(max_length=100, blank=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
