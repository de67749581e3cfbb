"""SigLIP: frames and words in one space, so that tags can be suggested before any video has one."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import normalize
from transformers import AutoTokenizer, SiglipTextModel, SiglipVisionModel

from recommender.dataset import Floats
from recommender.encoders.image_model import ImageModelEncoder
from recommender.encoders.weights import load_pretrained

MODEL = "google/siglip-base-patch16-224"
PROMPT = "a photo of {}."
TEXT_BATCH = 32


class Siglip(ImageModelEncoder):
    short_side = 224
    mean = deviation = (0.5, 0.5, 0.5)

    def load(self) -> torch.nn.Module:
        return load_pretrained(SiglipVisionModel.from_pretrained, MODEL)

    def fit(self, picture: Image.Image) -> Image.Image:
        return picture.resize((224, 224), Image.Resampling.BICUBIC)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return normalize(self.network(pixel_values=pixels).pooler_output.float())


def embed_tags(names: Sequence[str]) -> Floats:
    """A unit vector for each tag. Its product with a video's pooled vector says how well it fits."""
    tokenizer, network = _text_tower()
    vectors = np.zeros((len(names), network.config.projection_size), np.float32)
    for first in range(0, len(names), TEXT_BATCH):
        prompts = [PROMPT.format(name) for name in names[first : first + TEXT_BATCH]]
        # The model reads its answer off the last position, so the padding must be as in its training.
        tokens = tokenizer(prompts, padding="max_length", max_length=64, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            pooled = network(input_ids=tokens["input_ids"]).pooler_output
        vectors[first : first + TEXT_BATCH] = normalize(pooled).numpy()
    return vectors


@cache
def _text_tower() -> tuple[Any, Any]:
    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, MODEL)
    return tokenizer, load_pretrained(SiglipTextModel.from_pretrained, MODEL).eval()
