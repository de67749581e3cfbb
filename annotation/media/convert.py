"""Writes the copy that browsers play: the same pictures in another container, or H.264 and AAC."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer
from av.video.frame import PictureType
from av.video.stream import VideoStream

from annotation.media import UnusableMedia
from annotation.media.container import decoded, open_video, start_time
from annotation.media.display import Display, Renderer
from annotation.media.probe import Probe, Treatment, plays_in_browser

LONG_SIDE, SHORT_SIDE = 1280, 720
MAX_FRAMES_A_SECOND = 30
SECONDS_BETWEEN_KEY_FRAMES = 2
CLOCK = Fraction(1, 90_000)
SOUND_RATE = 48_000
BT709 = 1


def make_playable(source: Path, found: Probe, folder: Path) -> Path:
    """Write a playable copy into `folder`. Its suffix tells its format."""
    if found.treatment is Treatment.REMUX:
        target = folder / f"playable.{found.format}"
        try:
            return _write(source, target, None)
        except UnusableMedia:  # such as times that the new container refuses
            target.unlink(missing_ok=True)
    return _write(source, folder / "playable.mp4", found.display)


def _write(source: Path, target: Path, redraw: Display | None) -> Path:
    format = target.suffix[1:]
    options = {"movflags": "+faststart"} if format == "mp4" else {}
    with open_video(source) as (container, stream), av.open(target, "w", format, options) as output:
        start = start_time(container)
        tracks: dict[int, _Copy | _Picture | _Sound] = {
            stream.index: _Picture(stream, output, start, redraw) if redraw else _Copy(stream, output, start)
        }
        if sound := _sound_of(container):
            copied = not redraw and plays_in_browser(sound, format)
            tracks[sound.index] = _Copy(sound, output, start) if copied else _Sound(output, start, format)
        for packet in container.demux([container.streams[index] for index in tracks]):
            output.mux(list(tracks[packet.stream.index].convert(packet)))
        for track in tracks.values():
            output.mux(track.finish())
    return target


def _sound_of(container: InputContainer) -> AudioStream | None:
    sound = container.streams.best("audio")
    return sound if isinstance(sound, AudioStream) and sound.codec_context and sound.rate else None


class _Copy:
    def __init__(self, source: VideoStream | AudioStream, output: OutputContainer, start: float) -> None:
        self.stream = output.add_stream_from_template(source, opaque=True)
        self.shift = round(start / source.time_base) if source.time_base else 0

    def convert(self, packet: av.Packet) -> Iterator[av.Packet]:
        if packet.size:
            packet.pts = None if packet.pts is None else packet.pts - self.shift
            packet.dts = None if packet.dts is None else packet.dts - self.shift
            packet.stream = self.stream
            yield packet

    def finish(self) -> list[av.Packet]:
        return []


class _Picture:
    """Keeps each frame's own time, so that a varying frame rate stays in step with the sound."""

    def __init__(self, source: VideoStream, output: OutputContainer, start: float, display: Display) -> None:
        short, long = sorted((display.width, display.height))
        scale = min(1, LONG_SIDE / long, SHORT_SIDE / short)
        width, height = (side + side % 2 for side in display.scaled(scale))
        self.renderer = Renderer(display, (width, height), "yuv420p")
        source.thread_type = "AUTO"
        rate = min(source.average_rate or Fraction(25), Fraction(MAX_FRAMES_A_SECOND))
        # No B-frames: with them an MP4's length is wrong where the frame rate varies.
        self.stream = output.add_stream("libx264", rate, {"preset": "veryfast", "crf": "24", "bf": "0"})
        self.stream.width, self.stream.height, self.stream.pix_fmt = width, height, "yuv420p"
        self.stream.time_base = self.stream.codec_context.time_base = CLOCK
        self.stream.codec_context.colorspace = BT709
        self.start = start
        self.last = self.last_key = -float("inf")
        self.end = 0.0
        self.step = float(1 / (source.guessed_rate or rate))

    def convert(self, packet: av.Packet) -> Iterator[av.Packet]:
        for frame in decoded([packet]):
            time = self.end if frame.time is None else max(frame.time - self.start, 0)
            self.end = max(self.end, time + (float(frame.duration * packet.time_base) or self.step))
            if time - self.last < 0.9 / MAX_FRAMES_A_SECOND:
                continue
            yield from self._encode(self.renderer.render(frame), time)

    def finish(self) -> list[av.Packet]:
        if self.last < 0:
            raise UnusableMedia("The video is damaged: no picture can be decoded.")
        packets = self.stream.encode(None)
        # The others last until the next one, but the muxer would guess how long the last is held.
        for packet in packets[-1:]:
            packet.duration = round((self.end - self.last) / packet.time_base)
        return packets

    def _encode(self, picture: av.VideoFrame, time: float) -> list[av.Packet]:
        key = time - self.last_key >= SECONDS_BETWEEN_KEY_FRAMES
        self.last, self.last_key = time, time if key else self.last_key
        picture.pict_type = PictureType.I if key else PictureType.NONE
        picture.pts, picture.time_base = round(time / CLOCK), CLOCK
        return self.stream.encode(picture)


class _Sound:
    def __init__(self, output: OutputContainer, start: float, format: str) -> None:
        codec = "aac" if format == "mp4" else "libopus"
        options = {"aac_coder": "fast"} if codec == "aac" else {}
        self.stream: AudioStream = output.add_stream(codec, SOUND_RATE, options, layout="stereo")  # type: ignore[assignment]
        self.start = start
        self.position = 0
        self.source: tuple[str, str, int] | None = None

    def convert(self, packet: av.Packet) -> Iterator[av.Packet]:
        for frame in decoded([packet]):
            # A broadcast recording may switch between stereo and surround midway.
            if (source := (frame.format.name, frame.layout.name, frame.sample_rate)) != self.source:
                self.source = source
                self.resampler = av.AudioResampler(self.stream.format, "stereo", SOUND_RATE)
            due = round((frame.time - self.start) * SOUND_RATE) if frame.time is not None else 0
            if due - self.position > SOUND_RATE / 10:
                self.position = due
            for part in self.resampler.resample(frame):
                part.pts, part.time_base = self.position, Fraction(1, SOUND_RATE)
                self.position += part.samples
                yield from self.stream.encode(part)

    def finish(self) -> list[av.Packet]:
        return self.stream.encode(None)
