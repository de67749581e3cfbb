"""A campaign with one of everything that an address can name."""

from dataclasses import dataclass

from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models.campaigns import Member
from annotation.models.jobs import Job
from annotation.services import claims, gold, invitations, job_runner, uploads, webhooks
from annotation.tables.options import Options
from tests.support.factories import make_member
from tests.support.worlds import LiveWorld


@dataclass
class Furnished:
    admin: Member
    annotator: Member
    ids: dict[str, int]
    """By the part of an address that comes before the id."""


def furnish():
    world = LiveWorld()
    annotation = world.tag(20)[-1]
    world.next_round()
    campaign, admin = world.campaign, make_member(world.campaign, "admin")
    job_runner.work(campaign=campaign, kind__in=["serving", "suggestions"])
    annotation.video.refresh_from_db()
    gold.make_gold(annotation.video, ["cat"], admin.user)
    upload = uploads.receive(campaign, "videos.csv", SimpleUploadedFile("videos.csv", b"video_id\nv0\n"))
    preview = uploads.start_import(campaign, admin.user, Options(), dry_run=True)
    job_runner.work(campaign=campaign, kind="import")
    claim = claims.claim_next(world.annotator)
    invitations.invite(campaign, ["annotator"], admin.user)
    ids = {
        "annotations": annotation.pk,
        "history": annotation.pk,
        "review": annotation.pk,
        "claims": claim.pk,
        "open-claims": claim.pk,
        "gold": annotation.video_id,
        "videos": annotation.video_id,
        "imports": preview.pk,
        "invitations": campaign.invitations.get().pk,
        "jobs": Job.objects.create(campaign=campaign, kind="round", lane="rounds", state="failed").pk,
        "members": world.annotator.pk,
        "rounds": campaign.active_round.number,
        "tags": campaign.tags.first().pk,
        "vocabulary": campaign.tags.first().pk,
        "uploads": upload.pk,
        # No worker runs where this is used, so nothing is ever sent.
        "webhooks": webhooks.create(campaign, "http://127.0.0.1/", ["job.failed"], admin.user).pk,
    }
    return Furnished(admin, world.annotator, ids)
