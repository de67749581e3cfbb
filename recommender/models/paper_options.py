"""What can be set in the paper's models. It needs no torch, so that settings can be checked anywhere."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

LEARNING_RATES = {"adamw": 0.003, "sgd": 0.01}
MOST_EPOCHS = 1000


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
            raise ValueError(
                f"The paper's models have no option “{unknown[0]}”. They have {', '.join(known)}."
            )
        training = cls(**options)
        if training.optimiser not in list(LEARNING_RATES):
            raise ValueError(f"There is no optimiser “{training.optimiser}”. Choose adamw or sgd.")
        for name in ("trade_off", "learning_rate"):
            if name in options and not (type(options[name]) in (int, float) and 0 < options[name] < math.inf):
                raise ValueError(f"{name} must be a number above zero.")
        if "epochs" in options and not (
            type(options["epochs"]) is int and 0 < options["epochs"] <= MOST_EPOCHS
        ):
            raise ValueError(f"epochs must be a whole number from 1 to {MOST_EPOCHS}.")
        return training

    @property
    def rate(self) -> float:
        # JSON may give a whole number, which torch would try to fit in 64 bits.
        return float(self.learning_rate or LEARNING_RATES[self.optimiser])
