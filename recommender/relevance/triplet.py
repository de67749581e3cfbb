"""Baseline: the challenge winner's feature re-learning, one linear layer under a cosine triplet loss."""

from typing import Self

import numpy as np
import torch
from torch.nn.functional import cosine_similarity

from recommender.dataset import Floats, Indices
from recommender.relevance.arrays import unit
from recommender.relevance.base import Embedded, Task
from recommender.relevance.networks import batches, seeded
from recommender.relevance.pairs import irrelevant_to

WIDTH = 256
MARGIN = 0.2
EPOCHS = 8
BATCH = 256
FEWEST_STEPS = 100
SKIP = 3
NOISE = 0.5


class Triplet(Embedded):
    @classmethod
    def fit(cls, task: Task, rng: np.random.Generator) -> Self:
        versions = torch.from_numpy(_skipping_frames(task))
        pairs = task.lists.tocoo()

        def augmented(videos: Indices) -> torch.Tensor:
            features = versions[rng.integers(len(versions), size=len(videos)), videos]
            return features + NOISE * torch.randn_like(features)

        with seeded(rng):
            layer = torch.nn.Linear(versions.shape[2], WIDTH)
            optimiser = torch.optim.Adam(layer.parameters(), lr=0.001)
            for batch in batches(pairs.nnz, BATCH, EPOCHS, FEWEST_STEPS, rng):
                triplet = pairs.row[batch], pairs.col[batch], irrelevant_to(pairs.row[batch], task, rng)
                query, relevant, other = (layer(augmented(videos)) for videos in triplet)
                lead = cosine_similarity(query, relevant) - cosine_similarity(query, other)
                optimiser.zero_grad()
                (MARGIN - lead).relu().mean().backward()
                optimiser.step()
        vectors = unit(layer(versions[0]).detach().numpy())
        return cls(vectors, vectors)


def _skipping_frames(task: Task) -> Floats:
    """versions x videos x width: pooled over all frames, then over every third from each start."""
    visual = _scaled(task.content.visual, task)
    if task.frames is None:
        return visual[None]
    skipped = np.empty((SKIP, *task.pooled_frames.shape), np.float32)
    for video in range(len(visual)):
        frames = task.frames_of(video)
        skipped[:, video] = [frames[start % len(frames) :: SKIP].mean(axis=0) for start in range(SKIP)]
    return np.stack([np.hstack([visual, _scaled(pooled, task)]) for pooled in (task.pooled_frames, *skipped)])


def _scaled(features: Floats, task: Task) -> Floats:
    """Not centred: the shared mean is what lets a cosine express popularity, and recall is higher with it."""
    return np.asarray(features / max(features[task.known].std(), 1e-12), np.float32)
