"""A campaign's visual encoder."""

from annotation.errors import Conflict
from recommender.encoders import visual_encoder
from recommender.encoders.visual import VisualEncoder
from recommender.encoders.weights import WeightsUnavailable


def load_visual_encoder(name: str) -> VisualEncoder:
    try:
        return visual_encoder(name)
    except WeightsUnavailable as error:
        raise Conflict(str(error), code="weights_unavailable") from error
