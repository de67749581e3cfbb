"""Erasing one viewer, as the law may require."""

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F

from annotation.errors import Missing
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.services import audit, queue, rounds, serving
from annotation.services.locking import locked


def erase_viewer(campaign: Campaign, user_id: str, actor: User | None) -> int:
    """Their profile and records go, and every model that learned from them. Returns the number of records."""
    with locked(campaign.pk) as campaign:
        if (viewer := campaign.viewers.filter(external_id=user_id).first()) is None:
            raise Missing("This campaign has no such viewer.", field="user_id")
        if connection.vendor == "sqlite":
            connection.cursor().execute("PRAGMA secure_delete=ON")
        records = viewer.records.count()
        recorded = Video.objects.filter(pk__in=viewer.records.values("video"))
        recorded.update(frequency=F("frequency") - 1)
        queue.rerank(campaign, recorded)
        viewer.delete()
        campaign.viewer_count, campaign.record_count = (
            campaign.viewer_count - 1,
            campaign.record_count - records,
        )
        campaign.save(update_fields=["viewer_count", "record_count"])
        campaign.bump("records_version")
        rounds.forget_viewer(campaign)
        serving.forget_viewer(campaign)
        # The log does not say who it was.
        audit.record(campaign, actor, "viewer_erased", f"Erased one viewer and their {records:,} records")
        return records
