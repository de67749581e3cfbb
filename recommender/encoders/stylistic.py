"""Colour, light, texture, motion and cuts. It needs no weights, and does not know what is shown."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from recommender.dataset import Floats
from recommender.encoders.visual import FrameRequest, Pictures, VideoFeatures, VisualEncoder, spread

SIDE = 48
MOMENTS = 32
MOTION_SECONDS = 0.2
HUES, TONES, DIRECTIONS = 12, 6, 4
CUT = 0.35
"""The share of a picture's colours that must change between two moments to count as a cut."""


class Stylistic(VisualEncoder):
    """Looks at moments spread over the video, each a pair of frames a fifth of a second apart."""

    videos_at_once = 16

    def request(self, duration: float) -> FrameRequest:
        moments, step = spread(duration, per_second=2, most=MOMENTS)
        apart = min(MOTION_SECONDS, step / 2) / 2
        return FrameRequest([time for moment in moments for time in (moment - apart, moment + apart)], SIDE)

    def encode(self, videos: Sequence[Pictures]) -> list[VideoFeatures]:
        return [_describe(frames) for frames in videos]


def _describe(frames: Pictures) -> VideoFeatures:
    hsv = np.stack([np.asarray(Image.fromarray(f).convert("HSV")) for f in frames[::2]]) / 256
    grey = frames @ np.array([0.299, 0.587, 0.114]) / 255
    now, next_ = grey[::2], grey[1::2]
    moments = np.column_stack(
        [_colour(hsv, frames[::2] / 255), _light(now), _texture(now), _motion(now, next_), _cuts(frames[::2])]
    ).astype(np.float32)
    return VideoFeatures(moments.mean(axis=0), moments)


def _shares(bins: np.ndarray, count: int, weights: np.ndarray | None = None) -> np.ndarray:
    """A histogram of each frame, as shares of its pixels."""
    offsets = np.arange(len(bins))[:, None, None] * count
    totals = np.bincount(
        (bins + offsets).ravel(), None if weights is None else weights.ravel(), len(bins) * count
    )
    return totals.reshape(len(bins), count) / bins[0].size


def _colour(hsv: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    hue, saturation, value = np.moveaxis(hsv, -1, 0)
    hues = _shares((hue * HUES + 0.5).astype(int) % HUES, HUES, saturation * value)
    bands = [band.mean(axis=(1, 2)) for band in np.array_split(rgb, 3, axis=1)]
    # Roots, so that a small vivid object is not lost beside a large background.
    return np.column_stack([np.sqrt(hues), saturation.mean(axis=(1, 2)), *(band / 2 for band in bands)])


def _light(grey: np.ndarray) -> np.ndarray:
    tones = _shares(np.minimum(grey * TONES, TONES - 1).astype(int), TONES)
    return np.column_stack([np.sqrt(tones) / 2, grey.mean(axis=(1, 2)), 2 * grey.std(axis=(1, 2))])


def _texture(grey: np.ndarray) -> np.ndarray:
    down, across = np.gradient(grey, axis=(1, 2))
    direction = np.rint(np.arctan2(down, across) / np.pi * DIRECTIONS).astype(int) % DIRECTIONS
    return 2 * np.sqrt(_shares(direction, DIRECTIONS, np.hypot(down, across)))


def _motion(now: np.ndarray, next_: np.ndarray) -> np.ndarray:
    change = next_ - now
    down, across = np.gradient((now + next_) / 2, axis=(1, 2))
    # The shift along each axis that best explains the change: optical flow for the picture as a whole.
    shifts = [
        np.tanh(-(change * slope).sum(axis=(1, 2)) / ((slope**2).sum(axis=(1, 2)) + 1e-3)) / 2
        for slope in (across, down)
    ]
    moved = (np.abs(change) > 0.05).mean(axis=(1, 2))
    return np.column_stack(
        [np.sqrt(np.abs(change).mean(axis=(1, 2))), np.sqrt(moved), *shifts, *np.abs(shifts)]
    )


def _cuts(frames: Pictures) -> Floats:
    palette = _shares((frames // 64).astype(int) @ np.array([16, 4, 1]), 64)
    changed = np.abs(np.diff(palette, axis=0, prepend=palette[:1])).sum(axis=1) / 2
    return np.column_stack([changed, 2.0 * (changed > CUT)])
