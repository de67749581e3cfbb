"""How far a campaign's video files have come, and signed links to them."""

import time
from dataclasses import dataclass
from typing import Any

from django.core import signing
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import LISTS, QUEUE_ORDER, TO_ENCODE, TO_PREPARE, Video
from annotation.models.features import READY_MADE
from annotation.models.jobs import Job
from annotation.models.media import Media, MediaHold

LINK_SECONDS = 3600
LINK_SALT = "annotation.media"
JOBS_FOR_RATE = 20


@dataclass(frozen=True)
class Progress:
    playable: int
    pending: int
    failed: int
    to_encode: int
    encoder: str
    seconds_left: float | None
    """Of the present step, once its pace is known."""
    problem: str

    @property
    def total(self) -> int:
        return self.playable + self.pending + self.failed

    @property
    def finished(self) -> bool:
        return not self.pending and not self.to_encode

    @property
    def step(self) -> tuple[str, int, int]:
        """Its name, the videos done and their total."""
        if self.pending:
            return "Making videos playable", self.total - self.pending, self.total
        return f"Encoding with {self.encoder}", self.playable - self.to_encode, self.playable


def progress(campaign: Campaign) -> Progress:
    # One count each, as each has its own small index.
    kinds = {
        "playable": LISTS["playable"],
        "pending": TO_PREPARE,
        "failed": LISTS["failed"],
        "to_encode": TO_ENCODE,
    }
    counts = {name: campaign.videos.filter(condition).count() for name, condition in kinds.items()}
    encoder = READY_MADE if has_ready_made_features(campaign) else campaign.visual_encoder
    if encoder == READY_MADE:
        counts["to_encode"] = 0
    left = counts["pending"] or counts["to_encode"]
    seconds_left = _seconds_for(campaign, "prepare" if counts["pending"] else encoder, left) if left else None
    return Progress(
        **counts, encoder=encoder, seconds_left=seconds_left, problem=problem(campaign) if left else ""
    )


def problem(campaign: Campaign) -> str:
    """Why the last media job to start went wrong, if it did."""
    started = media_jobs(campaign).exclude(started_at=None).exclude(state=Job.State.RUNNING)
    return started.order_by("-started_at").values_list("error", flat=True).first() or ""


def failures(campaign: Campaign) -> QuerySet[Video]:
    return campaign.videos.filter(LISTS["failed"]).order_by("external_id")


def media_jobs(campaign: Campaign) -> QuerySet[Job]:
    return campaign.jobs.filter(kind="media")


def has_ready_made_features(campaign: Campaign) -> bool:
    return campaign.feature_blocks.filter(encoder=READY_MADE).exists()


def free_to_prepare(campaign: Campaign) -> QuerySet[Video]:
    return _free(campaign).filter(TO_PREPARE)


def free_to_encode(campaign: Campaign) -> QuerySet[Video]:
    return Video.objects.none() if has_ready_made_features(campaign) else _free(campaign).filter(TO_ENCODE)


def has_free_work(campaign: Campaign) -> bool:
    return free_to_prepare(campaign).exists() or free_to_encode(campaign).exists()


def _free(campaign: Campaign) -> QuerySet[Video]:
    """Those that no worker has, in the queue's order: evaluation videos first, then by worth for the cost."""
    leases = media_jobs(campaign).filter(state=Job.State.RUNNING).values("lease")
    holds = MediaHold.objects.filter(Q(lease__in=leases) | Q(retry_at__gt=timezone.now()))
    return campaign.videos.exclude(pk__in=holds.values("video")).order_by(*QUEUE_ORDER)


def _seconds_for(campaign: Campaign, step: str, videos: int) -> float | None:
    recent = media_jobs(campaign).filter(state=Job.State.DONE).order_by("-pk")[:JOBS_FOR_RATE]
    paces = [job.result for job in recent if job.result and job.result["step"] == step]
    if not (done := sum(pace["videos"] for pace in paces)):
        return None
    workers = max(1, media_jobs(campaign).filter(state=Job.State.RUNNING).count())
    return videos * sum(pace["seconds"] for pace in paces) / done / workers


def links(video: Video) -> dict[str, Any]:
    """Give these out only after the role check: whoever has one can use it until it expires."""
    media = getattr(video, "media", None) if video.media_state == Video.MediaState.READY else None
    if media is None:
        return dict.fromkeys(
            ("media_url", "poster_url", "storyboard_url", "storyboard_tiles", "width", "height")
        )
    # Rounded, so that a link stays the same for a while and the browser's cache can serve it.
    half = LINK_SECONDS // 2
    expires = int((time.time() + (video.duration or 0) + LINK_SECONDS) // half + 1) * half
    token = signing.Signer(salt=LINK_SALT).sign(f"{video.pk}-{expires}-{_edition(media)}")
    return {
        "media_url": reverse("media-file", args=[token, "video"]),
        "poster_url": reverse("media-file", args=[token, "poster"]),
        "storyboard_url": reverse("media-file", args=[token, "storyboard"]),
        "storyboard_tiles": media.tiles,
        "width": media.width,
        "height": media.height,
    }


def linked_media(token: str) -> tuple[Media, int] | None:
    """What a link names and the seconds that it still holds; None if it is forged, expired or outdated."""
    try:
        video_pk, expires, edition = signing.Signer(salt=LINK_SALT).unsign(token).split("-")
    except signing.BadSignature:
        return None
    left = int(expires) - int(time.time())
    media = Media.objects.filter(video=int(video_pk)).first()
    return (media, left) if media and left > 0 and edition == _edition(media) else None


def _edition(media: Media) -> str:
    return media.folder[-8:]
