"""The places in the demo's clips: wide pictures whose two ends meet, for the camera to travel along."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from random import Random

from PIL import Image

from annotation.demo.canvas import Canvas, Colour, mix

WIDTH, HEIGHT = 480, 270
LENGTH = 960
GROUND = 215
VARIANTS = 3
DAY_SKIES = (("#4aa8ee", "#d8f1ff"), ("#6f8fd6", "#ffdcb4"), ("#8fb6cf", "#eef4f2"))
NIGHT_SKY = ("#060a26", "#2b3a78")


def _places(random: Random, count: int) -> Iterator[tuple[float, float]]:
    """Places along the picture, each with a size in 0..1. One near an end is repeated past the other."""
    for index in range(count):
        x, size = (index + random.random() * 0.8) * LENGTH / count, random.random()
        yield from ((x + shift, size) for shift in (-LENGTH, 0, LENGTH) if -150 < x + shift < LENGTH + 150)


def _hills(c: Canvas, random: Random, colour: Colour, level: float, height: float, waves: int) -> None:
    phase = random.random() * math.tau
    outline = []
    for x in range(0, LENGTH + 1, 4):
        angle = x / LENGTH * math.tau
        outline += [x, level - height * (math.sin(waves * angle + phase) + 0.4 * math.sin(3 * angle))]
    c.shape(colour, *outline, LENGTH, HEIGHT, 0, HEIGHT)


def _fir(c: Canvas, colour: Colour, x: float, foot: float, height: float) -> None:
    c.box("#5b3d27", x - height / 22, foot - height / 4, x + height / 22, foot)
    for tier in range(3):
        base, half = foot - height * (0.15 + 0.22 * tier), height * (0.28 - 0.06 * tier)
        c.shape(colour, x - half, base, x + half, base, x, base - height * 0.42)


def _city(c: Canvas, random: Random) -> None:
    for x, size in _places(random, 22):
        c.box("#a3b3c9", x, 120 - size * 70, x + 40, GROUND)
    for x, size in _places(random, 12):
        top = 150 - size * 95
        c.box(("#55627d", "#7a6a70", "#66788a")[int(size * 100) % 3], x, top, x + 58, GROUND)
        for row in range(int((GROUND - top - 12) / 17)):
            for column in range(4):
                left, y = x + 6 + column * 13, top + 8 + row * 17
                lit = (row * 3 + column * 5 + int(size * 50)) % 4 == 0
                c.box("#ffe9a3" if lit else "#b9d3e6", left, y, left + 7, y + 10)
    c.box("#b9bcc4", 0, GROUND - 6, LENGTH, HEIGHT)
    c.box("#454852", 0, GROUND + 3, LENGTH, HEIGHT)
    for x in range(0, LENGTH, 60):
        c.box("#f1f1e8", x, 252, x + 30, 255)


def _sea(c: Canvas, random: Random) -> None:
    for level, colour in ((135, "#1673b4"), (160, "#1e8cc8"), (185, "#39aed8"), (208, "#e9fbff")):
        _hills(c, random, colour, level, (level - 135) / 25, 16)
    for x, size in _places(random, 26):
        c.line("#d9f4ff", 1.5, x, 143 + size * 52, x + 7, 140 + size * 52, x + 14, 143 + size * 52)
    _hills(c, random, "#f1dca6", GROUND, 2, 7)
    for x, _ in _places(random, 2):
        c.shape("#5d6470", x - 34, 141, x - 14, 127, x + 16, 127, x + 36, 141)
        c.shape("#ffffff", x - 9, 128, x - 6, 78, x + 6, 78, x + 9, 128)
        c.box("#5d6470", x - 7, 98, x + 7, 107)
        c.box("#ffe9a3", x - 5, 69, x + 5, 78)
        c.shape("#5d6470", x - 9, 69, x, 60, x + 9, 69)


def _forest(c: Canvas, random: Random) -> None:
    _hills(c, random, "#8fc0a0", 150, 16, 2)
    for colour, count, foot, height in (("#5d9f7a", 34, 195, 60), ("#25704b", 17, GROUND, 95)):
        for x, size in _places(random, count):
            _fir(c, colour, x, foot, height * (0.8 + size / 2))
        _hills(c, random, mix(colour, "#79a84a", 0.7), foot - 2, 2, 5)
    for x, size in _places(random, 30):
        c.oval("#f4f1d0", x, 228 + size * 38, 1.6)


def _desert(c: Canvas, random: Random) -> None:
    for x, size in _places(random, 2):
        half = 60 + size * 30
        c.shape("#e0ae68", x - half, 180, x, 170 - half, x + half, 180)
        c.shape("#bd8849", x + half / 4, 180, x, 170 - half, x + half, 180)
    _hills(c, random, "#dfb06c", 175, 8, 4)
    _hills(c, random, "#f0cd8d", 202, 6, 3)
    for x, size in _places(random, 6):
        top = 165 - size * 25
        c.line("#4d8a56", 10, x, GROUND, x, top)
        c.line("#4d8a56", 7, x, top + 34, x - 14, top + 31, x - 14, top + 14)
        c.line("#4d8a56", 7, x, top + 26, x + 14, top + 23, x + 14, top + 8)


def _snow(c: Canvas, random: Random) -> None:
    for x, size in _places(random, 6):
        top = 95 - size * 50
        c.shape("#8ea3c2", x - 140, top + 160, x, top, x + 140, top + 160)
        c.shape("#ffffff", x - 42, top + 48, x, top, x + 42, top + 48, x + 16, top + 38, x - 4, top + 54)
    _hills(c, random, "#dfeaf7", 182, 7, 4)
    for x, size in _places(random, 8):
        _fir(c, "#41706c", x, 207, 45 + size * 25)
    _hills(c, random, "#fbfdff", 207, 3, 5)
    for x, _ in _places(random, 2):
        for y, radius in ((203, 14), (181, 10)):
            c.oval("#b9cbe2", x, y, radius + 1)
            c.oval("#ffffff", x, y, radius)
        c.shape("#ff8a14", x + 2, 180, x + 15, 182, x + 2, 184)
        c.box("#23252f", x - 7, 163, x + 7, 173)
    for x, size in _places(random, 170):
        c.oval("#ffffff", x, size * 200, 1.7)


def _night_sky(c: Canvas, random: Random) -> None:
    for x, size in _places(random, 190):
        c.oval("#fffbe0", x, size * 190, 0.6 + size * 997 % 1)
    for x, size in _places(random, 2):
        c.oval("#f7f2cf", x, 45 + size * 20, 22)
        for across, down, radius in ((-7, -6, 5), (8, 4, 4), (-3, 11, 3)):
            c.oval("#dcd5aa", x + across, 45 + size * 20 + down, radius)
    _hills(c, random, "#1a2452", 188, 12, 4)
    _hills(c, random, "#2b3763", GROUND - 3, 3, 5)


SETTINGS: dict[str, Callable[[Canvas, Random], None]] = {
    "city": _city,
    "sea": _sea,
    "forest": _forest,
    "desert": _desert,
    "snow": _snow,
    "night sky": _night_sky,
}


@cache
def backdrop(setting: str, variant: int, water: bool) -> Image.Image:
    """LENGTH + WIDTH wide, so that any stretch of it is one crop. `water` fills the foreground."""
    random = Random(f"{setting} {variant}")
    canvas = Canvas(LENGTH, HEIGHT)
    night = setting == "night sky"
    top, horizon = NIGHT_SKY if night else DAY_SKIES[variant]
    for y in range(HEIGHT):
        canvas.box(mix(top, horizon, min(1, y / 170)), 0, y, LENGTH, y + 1)
    if not night:
        for x, size in _places(random, 5):
            for across, down, radius in ((-20, 4, 11), (0, -2, 17), (21, 4, 11)):
                canvas.oval("#ffffff", x + across, 28 + size * 45 + down, radius * 1.4, radius)
    SETTINGS[setting](canvas, random)
    if water:
        for level, colour in ((GROUND - 6, "#39aed8"), (GROUND + 14, "#2b9bd0"), (GROUND + 36, "#1e8cc8")):
            _hills(canvas, random, mix(colour, top, 0.6 if night else 0), level, 2, 24)
    once = canvas.picture()
    whole = Image.new("RGB", (LENGTH + WIDTH, HEIGHT))
    whole.paste(once)
    whole.paste(once, (LENGTH, 0))
    return whole
