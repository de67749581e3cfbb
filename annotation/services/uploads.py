"""Files sent from a browser or the API, and the job that previews or imports them."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from annotation import storage
from annotation.errors import Conflict, Invalid
from annotation.models.campaigns import Campaign
from annotation.models.jobs import Job
from annotation.models.uploads import Upload
from annotation.services import jobs, media
from annotation.services.imports import importing, sources
from annotation.services.job_runner import Run
from annotation.services.locking import locked
from annotation.tables.options import Options
from annotation.tables.survey import is_table

MAX_WAITING_FILES = 20_000


def receive(campaign: Campaign, name: str, content: UploadedFile) -> Upload:
    """A second file of the same name takes the first one's place."""
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    if not (name := "/".join(part for part in parts if part not in ("", ".", ".."))):
        raise Invalid("The file needs a name.", field="name")
    if campaign.uploads.count() >= MAX_WAITING_FILES:
        raise Conflict(f"{MAX_WAITING_FILES:,} files are waiting. Import or remove them first.")
    # Named by content, so that a video sent again is the same source and is not processed again.
    digest = hashlib.sha256(name.encode() + b"\0")
    with storage.scratch_folder() as folder:
        with (folder / "upload").open("wb") as draft:
            for chunk in content.chunks():
                digest.update(chunk)
                draft.write(chunk)
        stored_name = (
            f"{storage.campaign_folder(campaign.pk)}/uploads/{digest.hexdigest()[:32]}{_suffix(name)}"
        )
        if not default_storage.exists(stored_name):
            storage.store(stored_name, folder / "upload")
    with locked(campaign.pk):
        _refuse_while_importing(campaign, campaign.uploads.filter(name=name))
        replaced = list(campaign.uploads.filter(name=name).values_list("stored_name", flat=True))
        campaign.uploads.filter(name=name).delete()
        upload = Upload.objects.create(
            campaign=campaign, name=name, stored_name=stored_name, size=content.size or 0
        )
    _delete_unused(campaign, replaced)
    return upload


def _suffix(name: str) -> str:
    """Only endings that we know become part of a stored name."""
    if not is_table(name) and not sources.is_video(name):
        return ""
    return "." + ".".join(name.lower().split(".")[-2 if name.lower().endswith(".gz") else -1 :])


def remove(campaign: Campaign, uploads: QuerySet[Upload]) -> None:
    with locked(campaign.pk):
        _refuse_while_importing(campaign, uploads)
        stored_names = list(uploads.values_list("stored_name", flat=True))
        uploads.delete()
    _delete_unused(campaign, stored_names)


def _imports_under_way(campaign: Campaign) -> QuerySet[Job]:
    return campaign.jobs.filter(kind="import", state__in=Job.LIVE, payload__dry_run=False)


def _refuse_while_importing(campaign: Campaign, uploads: QuerySet[Upload]) -> None:
    for job in _imports_under_way(campaign):
        if uploads.filter(pk__lte=job.payload["last_upload"]).exists():
            raise Conflict("This file is being imported. Wait until that is done.", code="importing")


def _delete_unused(campaign: Campaign, stored_names: Iterable[str]) -> None:
    if unused := set(stored_names):
        unused -= set(campaign.uploads.values_list("stored_name", flat=True))
    if any(map(sources.is_video, unused)):
        in_store = campaign.videos.filter(source__startswith=storage.STORED_SOURCE_PREFIX)
        for source in in_store.values_list("source", flat=True).iterator():
            unused.discard(source.removeprefix(storage.STORED_SOURCE_PREFIX))
    for stored_name in unused:
        storage.delete(stored_name)


def start_import(campaign: Campaign, actor: User, options: Options, *, dry_run: bool) -> Job:
    """Preview or import the files that are waiting now."""
    with locked(campaign.pk):
        if (last := campaign.uploads.order_by("pk").last()) is None:
            raise Conflict("No files are waiting. Upload some first.", code="no_uploads")
        if _imports_under_way(campaign).exists():
            raise Conflict("An import is under way. Wait until it is done.", code="importing")
        campaign.jobs.filter(kind="import", state=Job.State.QUEUED).delete()
        payload = {"last_upload": last.pk, "options": asdict(options), "dry_run": dry_run, "actor": actor.pk}
        payload["uploads"] = campaign.uploads.count()
        return jobs.enqueue(campaign, "import", uuid4().hex, payload)


def run_job(run: Run) -> dict[str, Any]:
    job, campaign = run.job, run.job.campaign
    if job.result:  # An earlier attempt committed, and then its worker died.
        return dict(job.result)
    uploads = campaign.uploads.filter(pk__lte=job.payload["last_upload"]).order_by("name")
    stored_names = dict(uploads.values_list("name", "stored_name"))
    options = Options(**job.payload["options"])

    def progress(step: str, share: float) -> None:
        run.progress(step, round(share * 100), 100)

    contents = importing.read(campaign, sources.from_store(stored_names), options, progress)
    if job.payload["dry_run"]:
        return asdict(importing.preview(campaign, contents, options, progress))
    contents.problems.raise_if_any()

    @contextmanager
    def commit(report: importing.Report) -> Iterator[Campaign]:
        with run.commit() as current:
            yield current
            uploads.delete()
            # Samples of viewers' data are for the preview, not for keeping.
            campaign.jobs.filter(kind="import", payload__dry_run=True).exclude(
                state=Job.State.RUNNING
            ).delete()
            for finding in report.files:
                finding.sample = []
            Job.objects.filter(pk=job.pk).update(result=asdict(report))
            media.start(current)

    actor = User.objects.filter(pk=job.payload["actor"]).first()
    report = importing.store(campaign, contents, options, commit, actor=actor, progress=progress)
    _delete_unused(campaign, stored_names.values())
    return asdict(report)
