"""The parts of the paper's design that recommendation and classification share."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from recommender.models.paper_options import Training


def make_optimiser(
    parameters: Iterable[nn.Parameter], training: Training, decay: float
) -> torch.optim.Optimizer:
    if training.optimiser == "sgd":
        return torch.optim.SGD(parameters, training.rate)
    return torch.optim.AdamW(parameters, training.rate, weight_decay=decay, fused=True)


def perceptron(widths: Sequence[int], rng: np.random.Generator) -> nn.Sequential:
    """Linear layers with ReLU between them, initialised as torch does, but from `rng`."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layer, bound = nn.Linear(inputs, outputs), 1 / math.sqrt(inputs)
        for parameter in layer.parameters():
            parameter.data = torch.from_numpy(rng.uniform(-bound, bound, parameter.shape).astype(np.float32))
        layers += [layer, nn.ReLU()]
    return nn.Sequential(*layers[:-1])
