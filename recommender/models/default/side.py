"""The vectors of all videos, or of all viewers, and a step of learning them with the other side held."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus

from recommender.dataset import Indices
from recommender.models.default.design import Design
from recommender.models.default.matrices import DEVICE, Pattern, dot
from recommender.models.default.priors import Priors

SOLVER_STEPS = 3
LONGEST_STEP = 1.5
SHORTEST_STEP = 0.01
NEGLIGIBLE = 1e-30


@dataclass(frozen=True)
class Evidence:
    """The records, in the order of one side's rows, and what the model now says of them."""

    pattern: Pattern
    watched: Tensor
    logits: Tensor
    sureness: Tensor
    """From 0 to 1: how much doubt about the vectors flattens each logit."""

    def slopes(self) -> tuple[Tensor, Tensor]:
        """The log likelihood's gradient and curvature in each logit."""
        chance = torch.sigmoid(self.sureness * self.logits)
        return self.watched - chance, self.sureness * chance * (1 - chance)

    def loss(self, change: Tensor) -> float:
        logits = self.logits + change
        return float(
            (softplus(self.sureness * logits) / self.sureness - self.watched * logits).double().sum()
        )


class Side:
    """vector = content + offset, where content is linear in the weights. Column 0 is a bias."""

    def __init__(self, design: Design, count: int, offset_bands: Indices, width: int) -> None:
        self.design, self.priors = design, Priors(design, offset_bands, width)
        self.weights = torch.zeros_like(self.priors.of_weights())
        self.content = torch.zeros(count, width, device=DEVICE)
        self.vectors = torch.zeros_like(self.content)
        self.variances = torch.zeros_like(self.content)
        self.content_variances = torch.zeros_like(self.content)
        """The doubt about a row's content that would remain without that row's own records."""

    def as_partner(self) -> tuple[Tensor, Tensor]:
        """What the other side's vectors are multiplied by, and its variances."""
        vectors, variances = self.vectors.clone(), self.variances.clone()
        vectors[:, 0], variances[:, 0] = 1, 0
        return vectors, variances

    def left_out_shift(self) -> Tensor:
        """How far each row's own records have moved its content, through the shared weights."""
        return (self.vectors - self.content).mul_(self.content_variances).div_(self.priors.of_offsets())

    def weigh(self, information: Tensor, offset_prior: Tensor) -> tuple[Tensor, Tensor]:
        """Update the variances, given how much each row's records say of each column.

        Returns the share of each weight and of each offset that the records determine.
        """
        weight_prior = self.priors.of_weights()
        spread = offset_prior + self.content_variances
        passed_on = information / (information * spread).add_(1)
        precision = self.design.transposed_times(passed_on, squared=True)
        weight_variances = weight_prior / (1 + weight_prior * precision)
        self.content_variances = self.design.times(weight_variances, squared=True)
        torch.add(offset_prior, self.content_variances, out=spread)
        torch.mul(information, spread, out=passed_on).add_(1).reciprocal_()
        self.variances = spread.mul_(passed_on)
        return weight_variances * precision, passed_on.mul_(information).mul_(offset_prior)

    def step(self, other: "Side", evidence: Evidence, offsets_only: bool = False) -> Tensor:
        """A Newton step on weights and offsets, then new penalties. Returns the new logits."""
        partner, partner_variances = other.as_partner()
        gradients, curvatures = evidence.slopes()
        pattern, offset_prior = evidence.pattern, self.priors.of_offsets()
        information = pattern.times(curvatures, partner.square())
        determined = self.weigh(information, offset_prior)
        # Doubt about the other side pulls a vector towards zero. Without this, both sides fit noise.
        caution = pattern.times(curvatures, partner_variances)

        # Each row's records amount to one noisy reading of its vector. The offset is solved for in
        # closed form, which leaves a weighted ridge regression of the readings on content.
        surprise = pattern.times(gradients, partner).addcmul_(information, self.vectors)
        precision = information.add_(caution)
        surprise.addcmul_(precision, self.content, value=-1)
        shrinkage = (offset_prior * precision).add_(1)
        surprise.div_(shrinkage)
        precision.div_(shrinkage)
        del shrinkage
        weight_prior = self.priors.of_weights()
        weight_change, content_change = self._regress(
            surprise, precision, weight_prior, 0 if offsets_only else SOLVER_STEPS
        )
        offsets = self.vectors - self.content
        offset_change = surprise.mul_(offset_prior).sub_(offsets)
        change = torch.add(content_change, offset_change, out=precision)

        # The readings ignore how columns interact, so the length of the step is found on the real loss.
        logit_change = pattern.sampled(change, partner)
        slope = curvature = 0.0
        for value, moved, stiffness in (
            (self.vectors, change, caution),
            (self.weights, weight_change, weight_prior.reciprocal_()),
            (offsets, offset_change, offset_prior.reciprocal_()),
        ):
            slope += dot(stiffness.mul_(moved), value)
            curvature += dot(stiffness, moved)
        length = (dot(gradients, logit_change) - slope) / (
            dot(curvatures * logit_change, logit_change) + curvature + NEGLIGIBLE
        )
        length, before = min(max(length, 0), LONGEST_STEP), evidence.loss(0 * logit_change)
        while (
            length > SHORTEST_STEP
            and evidence.loss(length * logit_change) + length * slope + length**2 * curvature / 2 > before
        ):
            length /= 2

        self.weights.add_(weight_change, alpha=length)
        self.content.add_(content_change, alpha=length)
        self.vectors.add_(change, alpha=length)
        if not offsets_only:
            self.priors.learn((self.weights, offsets.add_(offset_change, alpha=length)), determined)
        return evidence.logits + length * logit_change

    def _regress(
        self, surprise: Tensor, precision: Tensor, prior: Tensor, steps: int
    ) -> tuple[Tensor, Tensor]:
        """Conjugate gradients, on every column at once. What content explains is taken out of `surprise`."""
        weight_change, content_change = torch.zeros_like(self.weights), torch.zeros_like(self.content)
        scale = prior / (1 + prior * self.design.transposed_times(precision, squared=True))
        direction, last = torch.zeros_like(self.weights), torch.ones_like(self.weights[0])
        for _ in range(steps):
            gradient = self.design.transposed_times(surprise) - (self.weights + weight_change) / prior
            size = (gradient.square() * scale).sum(0)
            direction, last = scale * gradient + size / (last + NEGLIGIBLE) * direction, size
            moved = self.design.times(direction)
            weighted = precision * moved
            curvature = torch.linalg.vecdot(weighted, moved, dim=0) + (direction.square() / prior).sum(0)
            length = (gradient * direction).sum(0) / (curvature + NEGLIGIBLE)
            weight_change.addcmul_(direction, length)
            content_change.addcmul_(moved, length)
            surprise.addcmul_(weighted, length, value=-1)
        return weight_change, content_change
