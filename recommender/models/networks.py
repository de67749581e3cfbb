"""The parts of the paper's design that recommendation and classification share."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, Self

import numpy as np
import torch
from torch import nn

LEARNING_RATES = {"adamw": 0.001, "sgd": 0.01}


@dataclass(frozen=True)
class Training:
    trade_off: float = 1.0
    """λ in equation (3): the weight of classification against reconstruction."""
    optimiser: str = "adamw"
    """The paper's is `sgd`, which barely moves these networks."""
    learning_rate: float | None = None
    epochs: int | None = None

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        known = [field.name for field in fields(cls)]
        if unknown := sorted(options.keys() - set(known)):
            raise ValueError(f"The paper's model has no option {unknown[0]!r}. It has {', '.join(known)}.")
        training = cls(**options)
        if training.optimiser not in LEARNING_RATES:
            raise ValueError(f"There is no optimiser {training.optimiser!r}. Choose adamw or sgd.")
        return training

    def optimiser_for(self, parameters: Iterable[nn.Parameter], decay: float) -> torch.optim.Optimizer:
        rate = self.learning_rate or LEARNING_RATES[self.optimiser]
        if self.optimiser == "sgd":
            return torch.optim.SGD(parameters, rate)
        return torch.optim.AdamW(parameters, rate, weight_decay=decay, fused=True)


def perceptron(widths: Sequence[int], rng: np.random.Generator) -> nn.Sequential:
    """Linear layers with ReLU between them, initialised as torch does, but from `rng`."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layer, bound = nn.Linear(inputs, outputs), 1 / math.sqrt(inputs)
        for parameter in layer.parameters():
            parameter.data = torch.from_numpy(rng.uniform(-bound, bound, parameter.shape).astype(np.float32))
        layers += [layer, nn.ReLU()]
    return nn.Sequential(*layers[:-1])
