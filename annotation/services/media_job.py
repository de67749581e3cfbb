"""A media worker's turn at a campaign: make videos playable or, when none waits for that, encode them.

Workers take videos one by one under the campaign's lock, so any number of them share a campaign.
A turn is short, so that no campaign keeps a worker from the others.
"""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet, Sum
from django.utils import timezone

from annotation.addresses import RequestFailed
from annotation.learning import feature_writing
from annotation.learning.encoding import load_visual_encoder
from annotation.media import UnusableMedia
from annotation.media.isolation import DecoderLost, Decoders
from annotation.media.sources import Stored, fetch_frames, prepare_and_store
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import TO_ENCODE, TO_PREPARE, Video
from annotation.models.media import Media, MediaHold
from annotation.selectors import media as selectors
from annotation.services import batches, jobs, media, queue
from annotation.services.job_runner import Run

TURN_SECONDS = 20
RETRY_SECONDS = (2, 10)
FIRST_EARLY_ROUND = 256
FILE_FAULTS = (UnusableMedia, DecoderLost, RequestFailed)


def run_job(run: Run) -> dict[str, Any]:
    campaign = run.job.campaign
    with Decoders() as decoders:
        turn = _Turn(run, decoders)
        if selectors.free_to_prepare(campaign).exists():
            step = "prepare"
            turn.prepare()
        else:
            step = campaign.visual_encoder
            turn.encode(campaign)
    media.start(campaign)
    return {"step": step, "videos": turn.videos, "seconds": time.monotonic() - turn.began}


class _Turn:
    def __init__(self, run: Run, decoders: Decoders) -> None:
        self.run, self.decoders = run, decoders
        self.began = time.monotonic()
        self.videos = 0
        self.invited = False

    def prepare(self) -> None:
        working: dict[Future[Stored], Video] = {}
        while True:
            for video in self._take(selectors.free_to_prepare, self.decoders.count - len(working)):
                task = self.decoders.threads.submit(
                    prepare_and_store, self.decoders, video.campaign_id, video.source
                )
                working[task] = video
            if not working:
                break
            self.run.progress("Making videos playable")
            for task in wait(working, return_when=FIRST_COMPLETED).done:
                video = working.pop(task)
                try:
                    self._store_prepared(video, task.result())
                except FILE_FAULTS as fault:
                    self._refuse(video, fault)
                self.videos += 1
        with self.run.commit() as campaign:
            queue.follow_median_duration(campaign)

    def encode(self, campaign: Campaign) -> None:
        if not selectors.free_to_encode(campaign).exists():
            return
        name = campaign.visual_encoder
        self.run.progress(f"Encoding with {name}")
        encoder = load_visual_encoder(name)
        self.began = time.monotonic()

        def still_to_encode(campaign: Campaign) -> QuerySet[Video]:
            gives_way = campaign.visual_encoder != name or selectors.free_to_prepare(campaign).exists()
            return Video.objects.none() if gives_way else selectors.free_to_encode(campaign)

        def frames_of(video: Video) -> Future[Any]:
            asked = encoder.request(video.duration or 0)
            arguments = video.media.playable, asked.times, asked.short_side, asked.slack
            return self.decoders.threads.submit(fetch_frames, self.decoders, *arguments)

        while videos := self._take(still_to_encode, encoder.videos_at_once):
            frames = {}
            for video, task in [(video, frames_of(video)) for video in videos]:
                try:
                    frames[video] = task.result()
                except FILE_FAULTS as fault:
                    self._refuse(video, fault)
            if frames:
                self._store_encoded(name, list(frames), encoder.encode(list(frames.values())))
            self.videos += len(videos)

    def _take(self, free: Callable[[Campaign], QuerySet[Video]], count: int) -> list[Video]:
        if self.videos and time.monotonic() - self.began > TURN_SECONDS:
            return []
        with self.run.commit() as campaign:
            videos = list(free(campaign).select_related("media")[:count])
            holds = [MediaHold(video=video, lease=self.run.job.lease) for video in videos]
            MediaHold.objects.bulk_create(
                holds, update_conflicts=True, update_fields=["lease"], unique_fields=["video"]
            )
            # While jobs are failing, as on a full disk, each would only call up another to fail.
            if not self.invited and (self.videos or not selectors.problem(campaign)):
                self.invited = True
                media.start(campaign)
        return videos

    def _store_prepared(self, video: Video, stored: Stored) -> None:
        prepared = stored.prepared
        with self.run.commit() as campaign:
            MediaHold.objects.filter(video=video).delete()
            same = Video.objects.filter(pk=video.pk, source=video.source)
            if not same.filter(TO_PREPARE).update(
                media_state=Video.MediaState.READY, duration=prepared.duration
            ):
                feature_writing.discard([stored.folder])
                return
            if former := getattr(video, "media", None):
                feature_writing.discard([former.folder])
                if not selectors.has_ready_made_features(campaign):
                    same.update(has_features=False)
            Media(
                video_id=video.pk,
                source=video.source,
                folder=stored.folder,
                format=prepared.format,
                has_copy=stored.has_copy,
                width=prepared.width,
                height=prepared.height,
                tiles=prepared.tiles,
            ).save(force_insert=not former)
            queue.rerank(campaign, same)

    def _store_encoded(self, encoder: str, videos: list[Video], features: list[Any]) -> None:
        keys = [video.pk for video in videos]
        block = feature_writing.stage_encoded(self.run.job.campaign, encoder, keys, features)
        with self.run.commit() as campaign:
            MediaHold.objects.filter(video__in=keys).delete()
            if campaign.visual_encoder != encoder or selectors.has_ready_made_features(campaign):
                feature_writing.discard([block.folder])
                return
            feature_writing.attach(campaign, block, keys)
        if merged := feature_writing.stage_merged(campaign):
            with self.run.commit() as campaign:
                feature_writing.attach_merged(campaign, *merged)
        whitening = feature_writing.stage_whitening(campaign)
        with self.run.commit() as campaign:
            if whitening:
                feature_writing.attach_whitening(campaign, whitening)
            _retrain_if_worthwhile(campaign, len(keys))

    def _refuse(self, video: Video, fault: Exception) -> None:
        """Take the video out of the queue, unless the fault may pass and it has tries left."""
        with self.run.commit() as campaign:
            hold = MediaHold.objects.filter(video=video)
            failures = hold.values_list("failures", flat=True).first() or 0
            if not isinstance(fault, UnusableMedia) and failures < len(RETRY_SECONDS):
                retry_at = timezone.now() + timedelta(seconds=RETRY_SECONDS[failures])
                hold.update(lease=None, failures=failures + 1, retry_at=retry_at)
                return
            hold.delete()
            same = Video.objects.filter(pk=video.pk, source=video.source)
            same.update(media_state=Video.MediaState.FAILED, media_error=str(fault))
            _retrain_if_worthwhile(campaign, 0)


def _retrain_if_worthwhile(campaign: Campaign, added: int) -> None:
    """When the last features are in, and on the way there each time that their number has doubled."""
    have = campaign.feature_blocks.aggregate(rows=Sum("rows", default=0))["rows"]
    doubled = have >= FIRST_EARLY_ROUND and have.bit_length() > (have - added).bit_length()
    if not have or (
        not doubled and any(campaign.videos.filter(left).exists() for left in (TO_PREPARE, TO_ENCODE))
    ):
        return
    if batches.can_learn(campaign):
        jobs.enqueue(campaign, "round")
    elif campaign.jobs.filter(kind="serving").exists():
        jobs.enqueue(campaign, "serving")
