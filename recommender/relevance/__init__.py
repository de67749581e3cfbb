"""Video-to-video relevance: one file a method, all behind `base.Method`."""

from pkgutil import resolve_name

from recommender.relevance.base import Method

# Imported on demand, as several need torch.
METHODS = {
    "popularity": "popularity:Popularity",
    "cosine": "cosine:Cosine",
    "triplet": "triplet:Triplet",
    "forest": "forest:Forest",
    "two-branch-cosine": "two_branch:CosineTwoBranch",
    "two-branch-poisson": "two_branch:PoissonTwoBranch",
    "deep-lda": "deep_lda:DeepLDA",
    "ensemble-forest": "ensemble:ForestEnsemble",
    "ensemble-deep-lda": "ensemble:DeepLDAEnsemble",
    "ensemble-networks": "ensemble:NetworkEnsemble",
    "default": "default:Default",
}
NEEDS_NO_FEATURES = ("popularity", "default")


def method_class(name: str) -> type[Method]:
    found: type[Method] = resolve_name(f"{__name__}.{METHODS[name]}")
    return found
