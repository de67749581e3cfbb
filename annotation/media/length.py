"""A video's true length, and whether its file was cut short."""

import uuid
from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from annotation.media import UnusableMedia
from annotation.media.container import container_kind, open_video, start_time

# For other containers FFmpeg works a length out from what is there.
STATES_LENGTH = {"mov", "matroska", "avi", "flv", "asf", "mxf"}
MATROSKA_SEGMENT = bytes.fromhex("18538067")
ASF_FILE_PROPERTIES = uuid.UUID("8cabdca1-a947-11cf-8ee4-00c00c205365").bytes_le
HEAD_BYTES = 65_536


def measure(path: Path) -> float:
    """Seconds, by the file's packets. Reads only the end of a file that is as long as it says."""
    with open_video(path) as (container, stream):
        size, stated_size = path.stat().st_size, _stated_size(path, container, stream)
        if size < stated_size:
            raise UnusableMedia(f"The file is truncated: {stated_size - size:,} bytes or more are missing.")
        stated = _stated_duration(container)
        tolerance = max(0.5, 0.02 * stated)
        if stated and stream.frames and container_kind(container) == "mov":
            return stated
        if stated:
            with suppress(av.FFmpegError):  # it cannot be sought, so read it all
                container.seek(int((start_time(container) + stated) * av.time_base))
                if abs(_end_of_packets(container) - stated) <= tolerance:
                    return stated
    with open_video(path) as (container, _):
        found = _end_of_packets(container)
    # A file that has all its bytes is whole, whatever length it states.
    if not stated_size and stated - found > tolerance:
        raise UnusableMedia(f"The file is truncated: it holds {found:.1f} s of its {stated:.1f} s.")
    return found


def _stated_size(path: Path, container: InputContainer, stream: VideoStream) -> int:
    """The bytes that the file's header counts on, or 0. One written as a stream leaves the count open."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    kind = container_kind(container)
    if kind == "mov" and len(stream.index_entries):
        last = stream.index_entries[-1]
        return last.pos + last.size
    if kind == "avi" and head[4:8] != b"\xff" * 4:
        return int.from_bytes(head[4:8], "little")
    if kind == "asf" and (at := head.find(ASF_FILE_PROPERTIES)) >= 0:
        broadcast = head[at + 88] & 1
        return 0 if broadcast else int.from_bytes(head[at + 40 : at + 48], "little")
    if kind == "matroska" and (at := head.find(MATROSKA_SEGMENT) + 4) >= 4:
        # The first set bit gives the width of the number, and all ones mean unknown.
        width = 9 - head[at].bit_length()
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(head[at : at + width]) & unknown
        return 0 if size == unknown else at + width + size
    return 0


def _stated_duration(container: InputContainer) -> float:
    kind = container_kind(container)
    if kind not in STATES_LENGTH or not container.duration:
        return 0.0
    # Matroska and FLV state the time of the end, even where the first frame is not at zero.
    offset = start_time(container) if kind in {"matroska", "flv"} else 0.0
    return max(0.0, container.duration / av.time_base - offset)


def _end_of_packets(container: InputContainer) -> float:
    start = start_time(container)
    end, untimed = start, 0.0
    for packet in container.demux():
        if not packet.size:
            continue
        stamp = packet.dts if packet.pts is None else packet.pts
        length = float((packet.duration or 0) * packet.time_base)
        if stamp is not None:
            end = max(end, float(stamp * packet.time_base) + length)
        elif packet.stream.type == "video":
            untimed += length
    return max(end - start, untimed)
