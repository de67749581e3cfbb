"""The V2T mapping: a ridge regression from the visual view of tagged videos to their text view."""

import torch
from torch import Tensor

from recommender.dataset import Floats, Mask
from recommender.models.default.matrices import DEVICE, TINY, principal_axes, tensor

PENALTY_GRID = torch.logspace(-3, 2, 21, device=DEVICE)


class Mapping:
    """The solution is linear in the text view, so it follows that view exactly while the classifier
    changes it, and the records of untagged videos reach the tags' weights through it.
    """

    def __init__(self, visual: Floats, has_visual: Mask, meaning: Floats) -> None:
        present = tensor(has_visual)[:, None]
        count = max(int(has_visual.sum()), 1)

        def centred(values: Tensor) -> Tensor:
            return (values - (values * present).sum(0) / count) * present

        self.visual, target = centred(tensor(visual)), centred(tensor(meaning))
        gram = self.visual.T @ self.visual
        strengths, axes = principal_axes(gram)

        # Generalised cross-validation gives the error on a left-out video for every penalty at once.
        penalties = PENALTY_GRID[:, None] * (gram.trace() + TINY) / count**0.5
        inverse = 1 / (strengths + penalties)
        along = (axes.T @ (self.visual.T @ target)).square().sum(1)
        total = target.square().sum()
        left = (total - (along * inverse * (2 - strengths * inverse)).sum(1)).clamp(min=0)
        freedom = (count - 1 - (strengths * inverse).sum(1)).clamp(min=TINY)
        errors = left / (total + TINY) * ((count - 1) / freedom) ** 2
        # Near interpolation the estimate is 0 / 0, and not to be trusted.
        best = int(torch.where(freedom > (count - 1) / 4, errors, torch.inf).argmin())
        self._inverse = (axes * inverse[best]) @ axes.T
        self.error = float(errors[best]) if count > 2 and total > 1e-6 and len(gram) else None
        """Left-out error in the tags' meaning, relative to that of always answering the mean."""

    def weights(self, text: Tensor) -> Tensor:
        return self._inverse @ (self.visual.T @ text)

    def unexplained(self, text: Tensor, weights: Tensor) -> Tensor:
        """What the tags say that the visual view did not."""
        return text - text.mean(0) - self.visual @ weights

    def text_gradient(self, of_unexplained: Tensor, of_weights: Tensor) -> Tensor:
        through_mapping = self.visual @ (self._inverse @ (of_weights - self.visual.T @ of_unexplained))
        return of_unexplained - of_unexplained.mean(0) + through_mapping
