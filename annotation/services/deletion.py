"""Deleting a campaign. It is gone for its members at once; a job then removes its rows and files."""

from typing import Any
from uuid import uuid4

from django.db import models

from annotation import storage
from annotation.errors import Invalid
from annotation.learning import array_cache
from annotation.models.accounts import Token
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video, Viewer
from annotation.services import jobs
from annotation.services.job_runner import Run
from annotation.services.locking import locked

# Small enough that other campaigns, which share SQLite's one writer, hardly notice.
VIDEOS_AT_ONCE = 2000
VIEWERS_AT_ONCE = 500


def delete_campaign(campaign: Campaign, confirmation: str) -> None:
    with locked(campaign.pk) as campaign:
        if confirmation not in (campaign.name, campaign.slug):
            raise Invalid(f"Type “{campaign.name}” to delete it.", field="confirm")
        Token.objects.filter(
            user__in=campaign.members.filter(is_service_account=True).values("user")
        ).delete()
        for rows in (campaign.members, campaign.invitations, campaign.jobs):
            rows.all().delete()
        campaign.slug, campaign.state, campaign.deleting = (
            f"deleted-{uuid4().hex}",
            Campaign.State.ARCHIVED,
            True,
        )
        campaign.save(update_fields=["slug", "state", "deleting"])
        jobs.enqueue(campaign, "delete")


def run_job(run: Run) -> None:
    campaign = run.job.campaign
    while keys := list(campaign.viewers.values_list("pk", flat=True)[:VIEWERS_AT_ONCE]):
        with run.commit():
            _delete_rows(Viewer.objects.filter(pk__in=keys))
    while keys := list(campaign.videos.values_list("pk", flat=True)[:VIDEOS_AT_ONCE]):
        with run.commit():
            _delete_rows(Video.objects.filter(pk__in=keys))
    # Before the last row, which takes this job with it: nothing would try again after that.
    storage.delete_folder(storage.campaign_folder(campaign.pk))
    array_cache.forget(campaign.pk)
    with run.commit():
        _delete_rows(Campaign.objects.filter(pk=campaign.pk))


def _delete_rows(rows: models.QuerySet[Any]) -> None:
    """With all that refers to them. Django's own delete() would first load every row into memory."""
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if not isinstance(relation, models.ManyToOneRel) or relation.related_model is rows.model:
            continue
        name = relation.field.name
        referring = relation.field.model._base_manager.filter(**{f"{name}__in": rows.values("pk")})
        if relation.on_delete is models.SET_NULL:
            referring.update(**{name: None})
        else:
            _delete_rows(referring)
    rows._raw_delete(rows.db)
