"""Frames to a visual view, and tags to a text view. Importing this package does not import torch."""

from functools import lru_cache
from pkgutil import resolve_name

from recommender.encoders.visual import VisualEncoder

VISUAL_ENCODERS = {
    "siglip": "siglip:Siglip",
    "dinov2": "dinov2:Dinov2",
    "stylistic": "stylistic:Stylistic",
    "inception": "inception:Inception",
}


@lru_cache(maxsize=2)
def visual_encoder(name: str) -> VisualEncoder:
    """Load an encoder, or raise `WeightsUnavailable`."""
    return resolve_name(f"{__name__}.{VISUAL_ENCODERS[name]}")()
