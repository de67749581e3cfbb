"""Rounds played against tags that are already known."""

from recommender.simulation.corpus import Corpus, draw_roles
from recommender.simulation.play import Experiment, Plan, Step, play, seed_of_run

__all__ = ["Corpus", "Experiment", "Plan", "Step", "draw_roles", "play", "seed_of_run"]
