"""Smooth-edged drawing: shapes are drawn large and the picture is then reduced."""

from collections.abc import Sequence

from PIL import Image, ImageColor, ImageDraw

OVERSIZE = 3
Colour = str | tuple[int, ...]


class Canvas:
    """Points are given flat: x, y, x, y, ..."""

    def __init__(self, width: int, height: int) -> None:
        self.large = Image.new("RGBA", (width * OVERSIZE, height * OVERSIZE))
        self.draw = ImageDraw.Draw(self.large)

    def oval(self, colour: Colour, x: float, y: float, across: float, down: float | None = None) -> None:
        down = across if down is None else down
        self.draw.ellipse(_large([x - across, y - down, x + across, y + down]), colour)

    def box(self, colour: Colour, *corners: float, radius: float = 0) -> None:
        self.draw.rounded_rectangle(_large(corners), radius * OVERSIZE, colour)

    def shape(self, colour: Colour, *points: float) -> None:
        self.draw.polygon(_large(points), colour)

    def line(self, colour: Colour, width: float, *points: float) -> None:
        self.draw.line(_large(points), colour, round(width * OVERSIZE), joint="curve")
        for x, y in (points[:2], points[-2:]):
            self.oval(colour, x, y, width / 2)

    def wedge(self, colour: Colour, x: float, y: float, radius: float, start: float, end: float) -> None:
        self.draw.pieslice(_large([x - radius, y - radius, x + radius, y + radius]), start, end, colour)

    def picture(self) -> Image.Image:
        return self.large.reduce(OVERSIZE)


def mix(first: Colour, second: Colour, share: float) -> tuple[int, ...]:
    a, b = (ImageColor.getrgb(c) if isinstance(c, str) else c for c in (first, second))
    return tuple(round(x + (y - x) * share) for x, y in zip(a, b, strict=True))


def _large(values: Sequence[float]) -> list[float]:
    return [value * OVERSIZE for value in values]
