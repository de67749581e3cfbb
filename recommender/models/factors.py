"""A trained model as plain vectors, for serving without torch."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from recommender.dataset import Floats, Indices, Mask

NEWTON_STEPS = 12


@dataclass(frozen=True)
class Factors:
    """Column 0 of every vector is a bias and the rest is taste; `logits` combines them.

    Rows follow the videos and viewers of the `Dataset` that these were made for.
    """

    viewers: Floats
    videos: Floats
    """From content and the video's own records: the best guess for recommending."""
    contents: Floats
    """From content alone, as if nobody had watched the video."""
    video_base: Floats
    """A video of which nothing is known."""
    visual_map: Floats
    """Reduced visual width x vector width."""
    viewer_base: Floats
    """A viewer of whom nothing is known."""
    profile_map: Floats
    """Profile columns x vector width."""
    viewer_spread: Floats
    """The variance of viewers around what their profile predicts, for each column."""

    def new_videos(self, visual: Floats) -> Floats:
        """Vectors for videos that have only their reduced visual view."""
        return self.video_base + visual @ self.visual_map

    def new_viewer(self, profile_columns: Indices, videos: Indices, watched: Mask) -> Floats:
        """A vector from a viewer's one-hot profile columns and records, either of which may be empty."""
        prior = self.viewer_base + self.profile_map[profile_columns].sum(axis=0)
        start = logits(prior, self.videos[videos])
        seen = self.videos[videos].astype(np.float64)
        seen[:, 0] = 1
        seen *= np.sqrt(self.viewer_spread)
        offset = np.zeros(len(prior))
        for _ in range(NEWTON_STEPS):
            chance = expit(start + seen @ offset)
            curvature = (seen.T * (chance * (1 - chance))) @ seen + np.eye(len(prior))
            step = np.linalg.solve(curvature, seen.T @ (watched - chance) - offset)
            # A full step overshoots where the records are far from what was expected.
            offset += step / max(1, np.abs(seen @ step).max(initial=0) / 2)
        return (prior + offset * np.sqrt(self.viewer_spread)).astype(np.float32)


def logits(viewers: Floats, videos: Floats) -> Floats:
    """The log odds of a watch, for one viewer or for viewers x videos."""
    return viewers[..., :1] + videos[:, 0] + viewers[..., 1:] @ videos[:, 1:].T
