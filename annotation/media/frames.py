"""Takes the frames shown at given times, decoding as little else as it can."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream
from numpy.typing import NDArray

from annotation.media import UnusableMedia
from annotation.media.container import container_kind, decoded, open_video, start_time
from annotation.media.display import Display, Renderer

INDEXED = {"mov", "matroska", "avi"}
LONGEST_SHAPE = 4
WAITING_PACKETS = 600


def sample_frames(
    path: Path, times: Sequence[float], short_side: int, slack: float = 0.0
) -> NDArray[np.uint8]:
    """times x height x width x RGB, upright and in proportion.

    `times` ascend. A key frame up to `slack` seconds before a time stands in for the frame at that time.
    """
    pictures: list[np.ndarray] = []
    renderer = None
    with open_video(path) as (container, stream):
        for frame in _Reader(container, stream, times, slack).frames():
            if not renderer:
                display = Display.of(stream, frame)
                short, long = sorted((display.width, display.height))
                size = display.scaled(short_side / max(short, long / LONGEST_SHAPE))
                renderer = Renderer(display, size, "rgb24")
            pictures.append(renderer.render(frame).to_ndarray())
    if not pictures:
        raise UnusableMedia("The video is damaged: no picture can be decoded.")
    return np.stack(pictures)


class _Reader:
    """Reads packets ahead of the decoder, so that it can drop all those before a later key frame."""

    def __init__(
        self, container: InputContainer, stream: VideoStream, times: Sequence[float], slack: float
    ) -> None:
        self.container, self.stream, self.slack = container, stream, slack
        self.times = [start_time(container) + time for time in times]
        self.tick = float(stream.time_base or 0)
        self.done = 0
        self.shown: av.VideoFrame | None = None
        self.indexed = container_kind(container) in INDEXED
        # AVI stores no presentation times, so frames are told apart only by decoding them all.
        self.may_skip = container_kind(container) != "avi"
        if self.indexed:
            with suppress(av.FFmpegError):
                container.seek(container.start_time or 0)  # Matroska reads its index at the first seek

    def frames(self) -> Iterator[av.VideoFrame]:
        for frame in decoded(self._needed_packets()):
            if frame.time is None:
                continue
            # A frame is on show until the next one, which also holds where the rate varies.
            while self.done < len(self.times) and self.times[self.done] < frame.time:
                self.done += 1
                yield self.shown or frame
            if self.done < len(self.times) and self._stands_in(frame):
                self.done += 1
                yield frame
            self.shown = frame
            if self.done == len(self.times):
                return
        if self.shown:
            yield from [self.shown] * (len(self.times) - self.done)

    def _stands_in(self, frame: av.VideoFrame) -> bool:
        return bool(frame.key_frame) and self.times[self.done] - frame.time <= self.slack

    def _needed_packets(self) -> Iterator[av.Packet]:
        waiting: list[av.Packet] = []
        sought = -1
        packets = self.container.demux(self.stream)
        while (packet := next(packets, None)) is not None:
            time = self._time(packet)
            target = self.times[self.done]
            if sought != self.done and time is not None and self._key_frame_lies_between(time, target):
                sought, waiting = self.done, []
                self.container.seek(int(target / self.tick), stream=self.stream)
                packets = self.container.demux(self.stream)
                continue
            if packet.is_keyframe and time is not None and time <= target and waiting:
                waiting = []
                self.stream.codec_context.flush_buffers()
            waiting.append(packet)
            early = self.slack if packet.is_keyframe else 0
            # The last packet is empty and has no time: it drains the decoder.
            if time is None or time >= target - early or len(waiting) > WAITING_PACKETS:
                yield from map(self._prepared, waiting)
                waiting = []

    def _time(self, packet: av.Packet) -> float | None:
        return None if packet.pts is None else packet.pts * self.tick

    def _key_frame_lies_between(self, now: float, target: float) -> bool:
        if not self.indexed:
            return False
        index = self.stream.index_entries
        found = index.search_timestamp(int(target / self.tick))
        return found >= 0 and index[found].timestamp * self.tick > now + 1

    def _prepared(self, packet: av.Packet) -> av.Packet:
        """Lets the decoder pass over a frame that is not wanted and that no other frame builds on."""
        time = self._time(packet)
        if self.may_skip and time is not None and packet.duration:
            following = bisect_left(self.times, time)
            wanted = (
                following < len(self.times)
                and self.times[following] <= time + packet.duration * self.tick * 2
            )
            self.stream.codec_context.skip_frame = "DEFAULT" if wanted else "NONREF"
        return packet
