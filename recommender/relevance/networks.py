"""What the methods that train a network share."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from recommender.dataset import Indices


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """Seed torch from `rng`, and leave its global generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(int(rng.integers(2**63)))
        yield


def batches(count: int, size: int, epochs: int, fewest: int, rng: np.random.Generator) -> Iterator[Indices]:
    """Shuffled batches of positions, for `epochs` passes, or more if that makes fewer than `fewest`."""
    per_epoch = -(-count // size)
    for _ in range(max(epochs, -(-fewest // per_epoch))):
        yield from np.array_split(rng.permutation(count), per_epoch)
