"""Opens a user's file so that FFmpeg can read that file and nothing else."""

import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from annotation.media import UnusableMedia, is_machine_fault

# Playlists and manifests (hls, dash, concat, image2, sdp, ...) name other files, so they are absent.
# The sound formats are here so that such a file is told apart from one that is not media at all.
SELF_CONTAINED_FORMATS = (
    "mov,matroska,avi,asf,flv,mpeg,mpegts,mpegvideo,ogg,gif,apng,mxf,dv,rm,nut,ivf,wtv,yuv4mpegpipe,"
    "h264,hevc,m4v,mp3,aac,ac3,eac3,flac,wav,aiff,amr,caf"
)


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The file and its picture stream. FFmpeg's errors inside the block become `UnusableMedia`."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise UnusableMedia("The path is not that of a file.")
        file = path.open("rb")
    except OSError as error:
        raise UnusableMedia(f"The file cannot be read: {error.strerror}.") from error
    with file:
        try:
            # FFmpeg gets an open file and no protocol with which to open another.
            container = av.open(
                file,
                "r",
                container_options={"format_whitelist": SELF_CONTAINED_FORMATS, "protocol_whitelist": "none"},
                metadata_errors="replace",
            )
        except (av.FFmpegError, OSError) as error:
            raise UnusableMedia(_why_not_opened(path)) from error
        with container:
            try:
                yield container, _picture_stream(container)
            except av.FFmpegError as error:
                if is_machine_fault(error):
                    raise
                raise UnusableMedia(f"The video is damaged: {error.strerror}.") from error


def container_kind(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def start_time(container: InputContainer) -> float:
    return (container.start_time or 0) / av.time_base


def decoded(packets: Iterable[av.Packet]) -> Iterator[Any]:
    """The packets' frames. Like a player, it passes over a packet that cannot be decoded."""
    for packet in packets:
        with suppress(av.FFmpegError):
            yield from packet.decode()


def _picture_stream(container: InputContainer) -> VideoStream:
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not streams:
        raise UnusableMedia(f"The file has no video{', only sound' if container.streams.audio else ''}.")
    decodable = [stream for stream in streams if stream.codec_context]
    if not decodable:
        raise UnusableMedia("The video is encrypted, or in a codec that cannot be decoded.")
    return decodable[0]


def _why_not_opened(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(8)
    if not head:
        return "The file is empty."
    if head[4:] == b"ftyp":
        return "The file is truncated or damaged: its index is missing."
    return "The file is not a video, or is damaged. Playlists and still pictures are not taken."
