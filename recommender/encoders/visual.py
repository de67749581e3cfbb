"""What every visual encoder does: say which frames it wants, then turn them into vectors."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.dataset import Floats

Pictures = NDArray[np.uint8]
"""frames x height x width x RGB, upright and in proportion."""


@dataclass(frozen=True)
class FrameRequest:
    times: list[float]
    """Seconds from the start, ascending."""
    short_side: int
    slack: float = 0.0
    """How much earlier a frame may be, where that saves decoding."""


@dataclass(frozen=True)
class VideoFeatures:
    pooled: Floats
    frames: Floats
    """frames x width, in the order in which they are shown."""


class VisualEncoder(ABC):
    videos_at_once = 8

    @abstractmethod
    def request(self, duration: float) -> FrameRequest: ...

    @abstractmethod
    def encode(self, videos: Sequence[Pictures]) -> list[VideoFeatures]:
        """Encode the frames that `request` asked for. A video's result does not depend on the others."""


def spread(duration: float, per_second: float, most: int) -> tuple[list[float], float]:
    """The middles of equal parts of a video, and the length of a part."""
    count = min(max(1, math.ceil(duration * per_second - 0.5)), most)
    step = duration / count
    return [(index + 0.5) * step for index in range(count)], step
