"""Chooses the few frames that stand for the rest, since an image model's time goes by the frame."""

import numpy as np
from PIL import Image

from recommender.dataset import Floats, Indices
from recommender.encoders.visual import Pictures

THUMBNAIL = (16, 16)
MOST = 12
TOLERANCE = 0.06
"""For the error of the pooled vector, as judged on thumbnails with values in 0..1."""


def choose_key_frames(frames: Pictures) -> tuple[Indices, Floats]:
    """Positions in `frames`, ascending, and the share of the video that each stands for.

    Each pick brings the frames closest to a chosen one. The error of their mean falls with that distance
    and with the root of the number chosen, so a still video gets one frame and a varied one many.
    """
    thumbnails = np.stack(
        [np.asarray(Image.fromarray(f).resize(THUMBNAIL, Image.Resampling.BOX)) for f in frames]
    )
    flat = thumbnails.reshape(len(frames), -1).astype(np.float32) / 255
    distance = np.sqrt(((flat[:, None] - flat[None]) ** 2).mean(axis=2))
    chosen: list[int] = []
    nearest = np.full(len(frames), np.inf)
    while len(chosen) < MOST and nearest.mean() > TOLERANCE * np.sqrt(len(chosen)):
        chosen.append(int(np.minimum(distance, nearest).sum(axis=1).argmin()))
        nearest = np.minimum(nearest, distance[chosen[-1]])
    chosen.sort()
    counts = np.bincount(distance[chosen].argmin(axis=0), minlength=len(chosen))
    return np.array(chosen), (counts / len(frames)).astype(np.float32)
