"""Chooses the few frames that stand for the rest, since an image model's time goes by the frame."""

import math

import numpy as np
from PIL import Image

from recommender.dataset import Floats, Indices
from recommender.encoders.visual import Pictures

THUMBNAIL = (16, 16)
ALIKE = 0.03
"""Frames that differ by less than this, as the root mean square of a thumbnail in 0..1, count as one."""


def choose_key_frames(frames: Pictures) -> tuple[Indices, Floats]:
    """Positions in `frames`, ascending, and the share of the video that each stands for.

    The number grows with the square root of the frames offered, and a still video needs only one.
    """
    thumbnails = np.stack(
        [np.asarray(Image.fromarray(f).resize(THUMBNAIL, Image.Resampling.BOX)) for f in frames]
    )
    flat = thumbnails.reshape(len(frames), -1).astype(np.float32) / 255
    distance = np.sqrt(((flat[:, None] - flat[None]) ** 2).mean(axis=2))
    most = math.ceil(math.sqrt(len(frames)))
    chosen: list[int] = []
    nearest = np.full(len(frames), np.inf)
    while len(chosen) < most and nearest.mean() > ALIKE:
        chosen.append(int(np.minimum(distance, nearest).sum(axis=1).argmin()))
        nearest = np.minimum(nearest, distance[chosen[-1]])
    chosen.sort()
    counts = np.bincount(distance[chosen].argmin(axis=0), minlength=len(chosen))
    return np.array(chosen), (counts / len(frames)).astype(np.float32)
