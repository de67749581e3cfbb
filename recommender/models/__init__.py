"""The models by name. A model's module, and torch with it, is imported only when it is asked for."""

from pkgutil import resolve_name

from recommender.models.base import Model

MODELS = {
    "default": "recommender.models.default:DefaultModel",
    "paper": "recommender.models.paper:PaperModel",
    "v2t-star": "recommender.models.paper:ReconstructionOnlyModel",
    "single-view": "recommender.models.paper:SingleViewModel",
}


def model_class(name: str) -> type[Model]:
    if name not in MODELS:
        raise ValueError(f"There is no model {name!r}. Choose from {', '.join(MODELS)}.")
    return resolve_name(MODELS[name])
