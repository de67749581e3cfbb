"""The models, strategies and encoders that a campaign can choose from."""

from collections.abc import Mapping
from typing import Any

from annotation.errors import Invalid
from annotation.models.campaigns import Campaign
from recommender.encoders import VISUAL_ENCODERS
from recommender.encoders.text import TEXT_ENCODERS
from recommender.models import MODELS
from recommender.models.paper_options import Training
from recommender.strategies import STRATEGIES

CHOICES = {
    "model": list(MODELS),
    "strategy": list(STRATEGIES),
    "visual_encoder": list(VISUAL_ENCODERS),
    "text_encoder": list(TEXT_ENCODERS),
}


def check_learning_settings(campaign: Campaign) -> None:
    for setting, names in CHOICES.items():
        if (value := getattr(campaign, setting)) not in names:
            raise Invalid(f"“{value}” is not one of {', '.join(names)}.", field=setting)
    if not isinstance(campaign.model_options, dict):
        raise Invalid("Give the options as a JSON object.", field="model_options")
    if campaign.model != "default":
        check_paper_options(campaign.model_options, field="model_options")
    elif campaign.model_options:
        raise Invalid(
            "The default model picks its own settings: leave the options empty.", field="model_options"
        )


def check_paper_options(options: Mapping[str, Any], field: str = "") -> None:
    try:
        Training.from_options(options)
    except ValueError as error:
        raise Invalid(str(error), field=field) from None
