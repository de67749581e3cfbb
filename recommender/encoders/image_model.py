"""What the pretrained image models share: key frames, batches across videos, and mean pooling."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from recommender.dataset import Floats, Indices
from recommender.encoders.keyframes import choose_key_frames
from recommender.encoders.visual import FrameRequest, Pictures, VideoFeatures, VisualEncoder, spread

BATCH = 4


class ImageModelEncoder(VisualEncoder):
    short_side: int
    most_frames = 64
    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]
    network: torch.nn.Module

    def __init__(self) -> None:
        has_gpu = torch.cuda.is_available()
        self.device = torch.device("cuda" if has_gpu else "cpu")
        self.network = self.load().eval().to(self.device)
        # Where the processor lacks it, bf16 is emulated, and slower than fp32.
        self.bf16 = torch.cuda.is_bf16_supported(False) if has_gpu else torch.cpu._is_avx512_bf16_supported()

    @abstractmethod
    def load(self) -> torch.nn.Module: ...

    @abstractmethod
    def fit(self, picture: Image.Image) -> Image.Image:
        """The square that the model takes, made as it was in the model's training."""

    @abstractmethod
    def forward(self, pixels: torch.Tensor) -> torch.Tensor: ...

    def choose(self, frames: Pictures) -> tuple[Indices, Floats]:
        return choose_key_frames(frames)

    def request(self, duration: float) -> FrameRequest:
        times, step = spread(duration, per_second=1, most=self.most_frames)
        return FrameRequest(times, self.short_side, slack=0.9 * step)

    def encode(self, videos: Sequence[Pictures]) -> list[VideoFeatures]:
        choices = [self.choose(frames) for frames in videos]
        vectors = self.embed([f[i] for f, (chosen, _) in zip(videos, choices, strict=True) for i in chosen])
        parts = np.split(vectors, np.cumsum([len(chosen) for chosen, _ in choices])[:-1])
        return [VideoFeatures(shares @ part, part) for part, (_, shares) in zip(parts, choices, strict=True)]

    def embed(self, frames: Sequence[NDArray[np.uint8]]) -> Floats:
        """One vector for each frame."""
        squares = (np.asarray(self.fit(Image.fromarray(frame))) for frame in frames)
        mean, deviation = np.array([self.mean, self.deviation], np.float32)
        vectors = []
        with torch.inference_mode(), torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            while batch := list(islice(squares, BATCH)):
                pixels = torch.from_numpy((np.stack(batch).astype(np.float32) / 255 - mean) / deviation)
                vectors.append(self.forward(pixels.permute(0, 3, 1, 2).to(self.device)).float().cpu().numpy())
        return np.concatenate(vectors)


def middle_square(picture: Image.Image, side: int, share: float = 0.875) -> Image.Image:
    half = share * min(picture.size) / 2
    x, y = picture.width / 2, picture.height / 2
    return picture.resize(
        (side, side), Image.Resampling.BICUBIC, box=(x - half, y - half, x + half, y + half)
    )
