"""DINOv2-small: a quarter of SigLIP's size, with no knowledge of words."""

import torch
from PIL import Image
from torch.nn.functional import normalize
from transformers import Dinov2Model

from recommender.encoders.image_model import ImageModelEncoder, middle_square
from recommender.encoders.weights import load_pretrained

MODEL = "facebook/dinov2-small"


class Dinov2(ImageModelEncoder):
    short_side = 256
    mean = (0.485, 0.456, 0.406)
    deviation = (0.229, 0.224, 0.225)

    def load(self) -> torch.nn.Module:
        return load_pretrained(Dinov2Model.from_pretrained, MODEL)

    def fit(self, picture: Image.Image) -> Image.Image:
        return middle_square(picture, 224)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return normalize(self.network(pixel_values=pixels).pooler_output.float())
