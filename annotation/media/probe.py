"""Finds a file's length and shape, whether it is whole, and what a browser needs to play it."""

from dataclasses import dataclass
from enum import Enum
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from annotation.media import UnusableMedia
from annotation.media.container import container_kind, decoded, open_video
from annotation.media.display import Display
from annotation.media.length import measure

MAX_PIXELS = 8192 * 8192
MAX_SECONDS = 24 * 3600
PACKETS_TO_FIRST_FRAME = 2000
# Other containers lack the presentation times that an MP4 needs.
TIMED_PACKETS = {"mov", "matroska", "flv", "mpegts"}
BROWSER_SOUND = {"mp4": {"aac", "mp3"}, "webm": {"opus", "vorbis"}}


class Treatment(Enum):
    KEEP = "keep"
    REMUX = "remux"
    TRANSCODE = "transcode"


@dataclass(frozen=True)
class Probe:
    duration: float
    display: Display
    treatment: Treatment
    format: str
    """What browsers are given: mp4 or webm."""


def probe(path: Path) -> Probe:
    duration = measure(path)
    with open_video(path) as (container, stream):
        if stream.width * stream.height > MAX_PIXELS:
            raise UnusableMedia(f"The picture, {stream.width} x {stream.height}, is larger than 8192 x 8192.")
        frames = list(islice(decoded(islice(container.demux(stream), PACKETS_TO_FIRST_FRAME)), 2))
        if not frames:
            raise UnusableMedia("The video is damaged: no picture can be decoded.")
        display = Display.of(stream, frames[0])
        treatment, format = _treatment(path, container, stream, frames[0], display)
        # A player's seek bar follows the length that the file states.
        if treatment is Treatment.KEEP and (container.duration or 0) / av.time_base > 1.05 * duration + 1:
            treatment = Treatment.REMUX
    if len(frames) == 1 and duration < 0.2:
        raise UnusableMedia("The file is a still picture, not a video.")
    if duration > MAX_SECONDS:
        raise UnusableMedia(f"The video claims to be {duration / 3600:.0f} hours long; the limit is 24.")
    return Probe(duration, display, treatment, format)


def _treatment(
    path: Path, container: InputContainer, stream: VideoStream, frame: av.VideoFrame, display: Display
) -> tuple[Treatment, str]:
    kind = container_kind(container)
    format = {"h264": "mp4", "vp8": "webm", "vp9": "webm"}.get(stream.codec_context.codec.canonical_name)
    # Browsers honour rotation and pixel shape in an MP4, but not mirroring, and not always in WebM.
    turns_carry = not display.turns or (
        (kind, format) == ("mov", "mp4")
        and display.turns in {("transpose=clock",), ("transpose=cclock",), ("hflip", "vflip")}
    )
    if (
        not format
        or kind not in TIMED_PACKETS
        or frame.format.name not in {"yuv420p", "yuvj420p"}
        or frame.interlaced_frame
        or not turns_carry
        or not (display.square_pixels or (kind, format) == ("mov", "mp4"))
    ):
        return Treatment.TRANSCODE, "mp4"
    sound = container.streams.best("audio")
    sound_plays = not sound or plays_in_browser(sound, format)
    if format == "mp4":
        # A fragmented file counts no frames, and cannot be sought until it has all been fetched.
        ready = (
            kind == "mov"
            and stream.frames > 0
            and not container.metadata.get("major_brand", "qt").startswith("qt")
        )
    else:
        with path.open("rb") as file:
            ready = b"webm" in file.read(64) and bool(container.duration) and _has_index(container, stream)
    return Treatment.KEEP if ready and sound_plays else Treatment.REMUX, format


def plays_in_browser(sound: av.stream.Stream, format: str) -> bool:
    return bool(sound.codec_context) and sound.codec_context.codec.canonical_name in BROWSER_SOUND[format]


def _has_index(container: InputContainer, stream: VideoStream) -> bool:
    container.seek(0)  # Matroska reads its index at the first seek
    return len(stream.index_entries) > 0
