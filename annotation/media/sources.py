"""Work on one video, wherever its file is: on disk, in the file store or at an address. No database."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage
from numpy.typing import NDArray

from annotation import storage
from annotation.media import UnusableMedia
from annotation.media.download import download
from annotation.media.frames import sample_frames
from annotation.media.isolation import Decoders
from annotation.media.prepare import Prepared, prepare
from annotation.media.probe import probe
from annotation.models.catalogue import is_address

PROBE_SECONDS = 900
# A decoder that takes this much longer than the video is taken to hang.
SPARE_SECONDS, SECONDS_PER_SECOND = 300, 60


@dataclass(frozen=True)
class Stored:
    prepared: Prepared
    folder: str
    has_copy: bool


def prepare_and_store(decoders: Decoders, campaign_id: int, source: str) -> Stored:
    with storage.scratch_folder() as scratch:
        original = _fetch(decoders, source, scratch)
        found = decoders.call(partial(probe, original), PROBE_SECONDS)
        prepared = decoders.call(partial(prepare, original, found, scratch), _time_limit(found.duration))
        playable = prepared.playable
        if not playable and not _can_be_served(source):
            playable = scratch / f"playable.{prepared.format}"
            (shutil.move if original.parent == scratch else shutil.copyfile)(original, playable)
        folder = storage.new_name(campaign_id, "media")
        for file in filter(None, (playable, prepared.poster, prepared.storyboard)):
            storage.store(f"{folder}/{file.name}", file, keep_copy=False)
        return Stored(prepared, folder, has_copy=bool(playable))


def fetch_frames(
    decoders: Decoders, source: str, times: list[float], short_side: int, slack: float
) -> NDArray[np.uint8]:
    with storage.scratch_folder() as scratch:
        path = _fetch(decoders, source, scratch)
        return decoders.call(partial(sample_frames, path, times, short_side, slack), _time_limit(times[-1]))


def _time_limit(duration: float) -> float:
    return SPARE_SECONDS + SECONDS_PER_SECOND * duration


def _can_be_served(source: str) -> bool:
    """With a bucket, the web processes need not see the disk that an original is on."""
    return source.startswith(storage.STORED_SOURCE_PREFIX) or (storage.is_local() and not is_address(source))


def _fetch(decoders: Decoders, source: str, scratch: Path) -> Path:
    target = scratch / "original"
    if is_address(source):
        limits = {"max_bytes": settings.MAX_DOWNLOAD_BYTES, "seconds": settings.DOWNLOAD_SECONDS}
        fetch = partial(download, source, target, allow_private=settings.ALLOW_PRIVATE_ADDRESSES, **limits)
        decoders.call(fetch, settings.DOWNLOAD_SECONDS + SPARE_SECONDS)
        return target
    if not source.startswith(storage.STORED_SOURCE_PREFIX):
        return Path(source)
    name = source.removeprefix(storage.STORED_SOURCE_PREFIX)
    if storage.is_local():
        return storage.local_copy(name)
    # Not through the store's cache of copies, which a catalogue of videos would overflow.
    try:
        with default_storage.open(name) as stored, target.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
    except FileNotFoundError as error:
        raise UnusableMedia("The file is not in the bucket.") from error
    return target
