"""Turns stored frames into what a viewer sees: upright, with square pixels and ordinary colours."""

import struct
from dataclasses import dataclass
from fractions import Fraction

import av
from av.video.stream import VideoStream

HDR_TRANSFERS = {16, 18}  # PQ and HLG

# By the signs of the display matrix's a, b, c, d.
ORIENTATIONS = {
    (0, 1, -1, 0): ("transpose=clock",),
    (0, -1, 1, 0): ("transpose=cclock",),
    (-1, 0, 0, -1): ("hflip", "vflip"),
    (-1, 0, 0, 1): ("hflip",),
    (1, 0, 0, -1): ("vflip",),
    (0, 1, 1, 0): ("transpose=cclock_flip",),
    (0, -1, -1, 0): ("transpose=clock_flip",),
}


@dataclass(frozen=True)
class Display:
    width: int
    height: int
    turns: tuple[str, ...]
    """The filters that make a stored frame upright."""
    square_pixels: bool
    hdr: bool

    @classmethod
    def of(cls, stream: VideoStream, frame: av.VideoFrame) -> "Display":
        pixel = stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or Fraction(1)
        size = max(1, round(frame.width * pixel)), frame.height
        turns: tuple[str, ...] = ()
        if matrix := frame.side_data.get("DISPLAYMATRIX"):
            a, b, _, c, d = (round(value / 65536) for value in struct.unpack_from("5i", bytes(matrix)))
            turns = ORIENTATIONS.get((_sign(a), _sign(b), _sign(c), _sign(d)), ())
        width, height = size[::-1] if _sideways(turns) else size
        return cls(width, height, turns, abs(pixel - 1) < 0.01, frame.color_trc in HDR_TRANSFERS)

    def scaled(self, scale: float) -> tuple[int, int]:
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))


class Renderer:
    """Converts the frames of one video to one size and pixel format, even if theirs changes midway."""

    def __init__(self, display: Display, size: tuple[int, int], pixel_format: str) -> None:
        width, height = size[::-1] if _sideways(display.turns) else size
        scale = f"scale={width}:{height}:flags=bicubic"
        if pixel_format.startswith("yuv"):
            scale += ":out_color_matrix=bt709:out_range=tv"
        if display.hdr:
            scale += ":out_transfer=bt709:out_primaries=bt709:intent=perceptual"
        self.filters = [scale, f"format={pixel_format}", *display.turns, "setsar=1"]
        self.source = ""

    def render(self, frame: av.VideoFrame) -> av.VideoFrame:
        source = (
            f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1/1000"
            f":colorspace={frame.colorspace}:range={frame.color_range}"
        )
        if source != self.source:
            self.source = source
            self.graph = av.filter.Graph()
            self.graph.threads = 1
            # Keeping one field removes the combing, and needs no neighbouring frames.
            filters = ["field=top"] * bool(frame.interlaced_frame) + self.filters
            nodes = [self.graph.add(*text.split("=", 1)) for text in [f"buffer={source}", *filters]]
            self.graph.link_nodes(*nodes, self.graph.add("buffersink")).configure()
        self.graph.vpush(frame)
        return self.graph.vpull()


def _sign(value: int) -> int:
    return (value > 0) - (value < 0)


def _sideways(turns: tuple[str, ...]) -> bool:
    return any(turn.startswith("transpose") for turn in turns)
