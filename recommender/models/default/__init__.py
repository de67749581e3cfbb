"""The default model. docs/method.md explains it."""

from recommender.models.default.model import DefaultModel

__all__ = ["DefaultModel"]
