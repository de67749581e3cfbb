"""Starting the work on a campaign's video files. `media_job` does it."""

import time
from collections.abc import Callable
from datetime import timedelta
from itertools import count

from django.contrib.auth.models import User
from django.db.models import Max
from django.utils import timezone

from annotation import storage
from annotation.errors import Conflict
from annotation.learning import feature_writing
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.features import DiscardedFolder
from annotation.models.jobs import Job
from annotation.models.media import Media
from annotation.selectors import media
from annotation.services import audit, job_runner, jobs
from annotation.services.locking import locked
from annotation.services.repeating import repeating

POLL_SECONDS = 0.5
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 30, 6 * 3600
KEEP_DISCARDED = timedelta(hours=6)

OnProgress = Callable[[str, int, int], None]


def start(campaign: Campaign) -> None:
    """Keep one job waiting while any video is free, so that each idle worker joins in."""
    with locked(campaign.pk) as campaign:
        live = media.media_jobs(campaign).filter(state__in=Job.LIVE)
        states = dict(live.values_list("key", "state"))
        if Job.State.QUEUED not in states.values() and media.has_free_work(campaign):
            jobs.enqueue(campaign, "media", next(key for key in map(str, count(1)) if key not in states))


def process_all(campaign: Campaign, on_progress: OnProgress = lambda step, done, total: None) -> None:
    """Do the work in this process, beside any workers, and return when none is left."""
    began = timezone.now()
    own_jobs = media.media_jobs(campaign)

    def report() -> None:
        if (progress := media.progress(campaign)).total:
            on_progress(*progress.step)

    report()
    with repeating(report, POLL_SECONDS, "read the progress"):
        while True:
            # With no sweeper running, this is what frees the videos of an import that was killed.
            dropped = own_jobs.filter(state=Job.State.RUNNING, lease_until__lt=timezone.now())
            job_runner.give_up_or_retry(dropped, "", at_once=True)
            start(campaign)
            job_runner.work(campaign=campaign, kind="media")
            campaign.refresh_from_db()
            if media.progress(campaign).finished:
                return report()
            failed = own_jobs.filter(state=Job.State.FAILED, finished_at__gte=began).exclude(error="").last()
            if failed:
                raise Conflict(failed.error, code="media_failed")
            time.sleep(POLL_SECONDS)


def retry_failed(campaign: Campaign, actor: User | None) -> int:
    """Try the refused files again, and restart work that has stopped. Returns the number of files."""
    with locked(campaign.pk) as campaign:
        again = media.failures(campaign).update(media_state=Video.MediaState.PENDING, media_error="")
        if again:
            audit.record(campaign, actor, "media_retried", f"Tried {again:,} video files again")
        start(campaign)
        return again


def follow_encoder_change(campaign: Campaign) -> None:
    """Call it under the lock. Ready-made features stay if there are videos whose own could not be made."""
    if not campaign.videos.filter(has_features=True, source="").exists():
        feature_writing.discard_all(campaign)
        start(campaign)


def discard_files(video: Video) -> None:
    """Call it before deleting the video. Its original is not ours to delete."""
    feature_writing.discard(Media.objects.filter(video=video).values_list("folder", flat=True))


def sweep() -> None:
    for campaign in Campaign.objects.exclude(state=Campaign.State.ARCHIVED):
        if media.has_free_work(campaign) and not _pausing(campaign):
            start(campaign)
    for folder in DiscardedFolder.objects.filter(since__lt=timezone.now() - KEEP_DISCARDED)[:100]:
        storage.delete_folder(folder.name)
        folder.delete()


def _pausing(campaign: Campaign) -> bool:
    """After each failed job in a row, such as for want of weights, wait twice as long."""
    own_jobs = media.media_jobs(campaign)
    last_done = own_jobs.filter(state=Job.State.DONE).aggregate(pk=Max("pk", default=0))["pk"]
    failed = own_jobs.filter(state=Job.State.FAILED, pk__gt=last_done)
    if not (last := failed.order_by("pk").last()) or not last.finished_at:
        return False
    pause = min(FIRST_PAUSE_SECONDS * 2 ** (failed.count() - 1), LONGEST_PAUSE_SECONDS)
    return timezone.now() < last.finished_at + timedelta(seconds=pause)
