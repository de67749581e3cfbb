"""The things that the demo's clips show. Each faces right in a 120 x 120 square, and stands on y = 100."""

import math
from collections.abc import Callable
from functools import cache

from PIL import Image

from annotation.demo.canvas import Canvas, Colour, mix

SIDE = 120
POSES = 6
INK, WHITE, GLASS, WOOD = "#23252f", "#ffffff", "#cdeefc", "#8a5a33"
COLOURS = {
    "red": "#e5302c",
    "orange": "#ff8a14",
    "yellow": "#ffd91c",
    "green": "#2fbf47",
    "blue": "#2160ee",
    "purple": "#8f3fdc",
    "pink": "#ff85c2",
}


def _eye(c: Canvas, x: float, y: float, size: float) -> None:
    c.oval(WHITE, x, y, size)
    c.oval(INK, x + size / 4, y, size / 1.8)


def _wheel(c: Canvas, x: float, radius: float, swing: float) -> None:
    y = 100 - radius
    c.oval(INK, x, y, radius)
    c.oval("#d5d9e0", x, y, radius / 1.8)
    across, down = math.cos(swing * 1.5) * radius / 2, math.sin(swing * 1.5) * radius / 2
    c.line(INK, 1.5, x - across, y - down, x + across, y + down)


def _car(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    c.shape(paint, 22, 68, 36, 44, 74, 44, 93, 68)
    c.box(paint, 5, 64, 115, 90, radius=10)
    c.box(dark, 5, 82, 115, 90, radius=4)
    c.shape(GLASS, 30, 65, 39, 49, 53, 49, 53, 65)
    c.shape(GLASS, 58, 65, 58, 49, 72, 49, 84, 65)
    c.oval("#fff6b0", 110, 73, 4)
    c.line(dark, 2, 59, 72, 66, 72)
    _wheel(c, 31, 12, swing)
    _wheel(c, 90, 12, swing)


def _train(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    for x, y, size in ((88, 24, 6), (76, 15, 8), (60, 11, 10)):
        c.oval("#eef0f4", x + swing * 2, y, size + swing)
    c.shape(INK, 83, 34, 99, 34, 95, 58, 87, 58)
    c.oval(dark, 66, 55, 7)
    c.box(paint, 40, 54, 108, 84, radius=11)
    c.box(paint, 10, 38, 46, 84)
    c.box(dark, 5, 32, 51, 40, radius=3)
    c.box(GLASS, 18, 46, 38, 62, radius=3)
    c.box(dark, 8, 80, 108, 87)
    c.shape(dark, 104, 80, 118, 97, 104, 97)
    for x, radius in ((28, 15), (64, 10), (89, 10)):
        _wheel(c, x, radius, swing)


def _boat(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    c.line(WOOD, 3, 58, 8, 58, 82)
    c.shape(paint, 54, 13, 54, 74, 14 + swing * 2, 74, 32 + swing * 2, 40)
    c.shape(WHITE, 62, 20, 62, 74, 100 + swing * 2, 74, 85 + swing * 2, 44)
    c.shape(dark, 59, 7, 74, 11 + swing * 2, 59, 15)
    c.shape(paint, 8, 79, 115, 79, 96, 100, 22, 100)
    c.shape(dark, 18, 94, 101, 94, 96, 100, 22, 100)
    for x in (40, 60, 80):
        c.oval(WHITE, x, 87, 3)


def _fish(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    c.shape(dark, 36, 72, 7 + swing * 4, 50, 15 + swing * 3, 72, 7 + swing * 4, 94)
    c.shape(dark, 46, 56, 54, 37, 82, 52)
    c.shape(dark, 54, 90, 56, 102, 74, 92)
    c.oval(paint, 68, 72, 40, 23)
    for x in (46, 58):
        c.line(WHITE, 2, x, 59, x + 5, 66, x + 5, 78, x, 85)
    c.shape(dark, 82, 77, 68, 74 + swing * 3, 70, 87 + swing * 3)
    _eye(c, 92, 66, 6)
    c.line(INK, 1.5, 98, 79, 105, 77)
    c.oval(GLASS, 112, 52 + swing * 3, 3)


def _bird(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    c.shape(dark, 36, 62, 5, 52, 12, 64, 5, 75, 36, 72)
    c.shape("#f6a623", 100, 46, 117, 53, 100, 58)
    c.oval(paint, 58, 67, 32, 19)
    c.oval(mix(paint, WHITE, 0.6), 65, 75, 20, 10)
    c.oval(paint, 88, 52, 16)
    c.shape(dark, 74, 62, 60, 62 - swing * 36, 28, 62 - swing * 46, 36, 62 - swing * 18, 44, 66)
    _eye(c, 93, 48, 4.5)
    c.line("#f6a623", 2, 56, 85, 48, 93, 43, 92)


def _butterfly(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    span = 0.8 + 0.2 * swing
    for side in (-1, 1):
        c.oval(dark, 60 + side * 21 * span, 80, 20 * span, 19)
        c.oval(paint, 60 + side * 28 * span, 46, 27 * span, 25)
        c.oval(WHITE, 60 + side * 34 * span, 42, 9 * span, 9)
        c.oval(WHITE, 60 + side * 24 * span, 84, 5 * span, 5)
        c.line(INK, 1.5, 60, 36, 60 + side * 5, 20, 60 + side * 11, 14)
    c.oval(INK, 60, 66, 4.5, 27)
    c.oval(INK, 60, 38, 6)


def _cat(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    c.line(paint, 7, 26, 66, 14, 58, 10 + swing * 3, 44, 15 + swing * 5, 32)
    for x, step, colour in ((38, -1, dark), (68, 1, dark), (31, 1, paint), (76, -1, paint)):
        c.line(colour, 8, x, 74, x + step * swing * 7, 96)
    c.box(paint, 23, 56, 86, 83, radius=13)
    for x in (38, 48, 58):
        c.shape(dark, x, 56, x + 6, 56, x + 3, 69)
    c.oval(paint, 90, 50, 20, 18)
    for side in (-1, 1):
        c.shape(paint, 90 + side * 19, 46, 90 + side * 18, 22, 90 + side * 3, 34)
        c.shape("#ffd9e2", 90 + side * 16, 38, 90 + side * 16, 27, 90 + side * 9, 34)
        _eye(c, 90 + side * 8, 47, 4.5)
        for tilt in (-2, 4):
            c.line(INK, 0.8, 90 + side * 9, 56, 90 + side * 27, 55 + tilt)
    c.shape(INK, 87, 54, 93, 54, 90, 58)


def _rocket(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    c.shape("#ff9b21", 50, 84, 70, 84, 60, 113 + swing * 6)
    c.shape("#fff2a0", 55, 84, 65, 84, 60, 101 + swing * 4)
    for side in (-1, 1):
        c.shape(dark, 60 + side * 12, 56, 60 + side * 31, 78, 60 + side * 31, 96, 60 + side * 10, 80)
    c.box(paint, 43, 30, 77, 84, radius=8)
    c.shape(paint, 43, 38, 47, 22, 60, 3, 73, 22, 77, 38)
    c.shape(WHITE, 47, 22, 60, 3, 73, 22)
    c.box(INK, 50, 83, 70, 88)
    c.oval(WHITE, 60, 45, 11)
    c.oval("#58b7e8", 60, 45, 8)


def _plane(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    c.shape(dark, 52, 56, 40, 34, 49, 34, 76, 56)
    c.shape(dark, 8, 60, 3, 32, 13, 32, 34, 58)
    c.shape(paint, 6, 55, 40, 53, 40, 75, 12, 65)
    c.oval(paint, 88, 64, 29, 11)
    c.box(paint, 38, 53, 88, 75)
    c.shape(dark, 52, 68, 32, 98, 43, 98, 80, 68)
    for x in range(38, 94, 10):
        c.oval(GLASS, x, 61, 2.8)
    c.shape(GLASS, 98, 56, 106, 57, 112, 62, 98, 62)


def _balloon(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    c.shape(paint, 32, 58, 88, 58, 69, 81, 51, 81)
    for colour, across in ((paint, 35), (WHITE, 24), (paint, 19), (dark, 7)):
        c.oval(colour, 60, 38, across, 36)
    c.line(WOOD, 1.2, 51, 81, 53, 94)
    c.line(WOOD, 1.2, 69, 81, 67, 94)
    c.oval("#ffb62e", 60, 86, 2.5, 4 + swing)
    c.box(WOOD, 50, 93, 70, 107, radius=3)


def _ball(c: Canvas, paint: Colour, dark: Colour, swing: float) -> None:
    c.oval(paint, 60, 66, 34)
    for start in (0, 120, 240):
        c.wedge(WHITE, 60, 66, 33, start + swing * 25, start + 40 + swing * 25)
    c.oval(dark, 60, 66, 6)


# How each is drawn, and where it is at home.
SUBJECTS: dict[str, tuple[Callable[[Canvas, Colour, Colour, float], None], str]] = {
    "car": (_car, "land"),
    "train": (_train, "land"),
    "cat": (_cat, "land"),
    "ball": (_ball, "land"),
    "boat": (_boat, "water"),
    "fish": (_fish, "water"),
    "bird": (_bird, "air"),
    "butterfly": (_butterfly, "air"),
    "plane": (_plane, "air"),
    "rocket": (_rocket, "air"),
    "balloon": (_balloon, "air"),
}


@cache
def sprite(subject: str, colour: str, pose: int) -> Image.Image:
    canvas = Canvas(SIDE, SIDE)
    paint = COLOURS[colour]
    SUBJECTS[subject][0](canvas, paint, mix(paint, INK, 0.28), math.sin(2 * math.pi * (pose + 0.25) / POSES))
    return canvas.picture()
