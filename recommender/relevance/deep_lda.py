"""IceBreaker 3.4: three dense layers, trained to separate each relevance list from the other videos."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from recommender.relevance.arrays import columns_of, standardised, unit
from recommender.relevance.base import Embedded, Task
from recommender.relevance.networks import batches, seeded
from recommender.relevance.pairs import irrelevant_to

HIDDEN = 256
WIDTH = 32
EPOCHS = 1
FEWEST_STEPS = 150
OTHERS = 64
EPSILON = 1.0
SHRINKAGE = 1.0


def lda_eigenvalues(classes: list[Tensor]) -> Tensor:
    """The solutions v of S_b e = v S_w e, rising: one fewer than there are classes, as the rest are zero.

    The paper's S_t - S_w can have negative eigenvalues, and its repeated zeros have no gradient. So S_b
    is kept as a product of the class means, which leaves a problem of classes x classes.
    """
    classes = [rows.double() for rows in classes]
    means = torch.stack([rows.mean(dim=0) for rows in classes])
    within = torch.stack([torch.cov(rows.T, correction=min(1, len(rows) - 1)) for rows in classes]).mean(
        dim=0
    )
    # A list has fewer videos than the layer has units, so S_w alone is singular.
    floor = SHRINKAGE * within.diagonal().mean() + 1e-6
    root = torch.linalg.cholesky(within + floor * torch.eye(len(within)))
    whitened = torch.linalg.solve_triangular(root, (means - means.mean(dim=0)).T, upper=False)
    eigenvalues: Tensor = torch.linalg.eigvalsh(whitened.T @ whitened / len(classes))
    return eigenvalues[1:]


def lda_objective(classes: list[Tensor]) -> Tensor:
    """Equation (5): the mean of the eigenvalues that lie within epsilon of the smallest."""
    eigenvalues = lda_eigenvalues(classes)
    return eigenvalues[eigenvalues < eigenvalues[0] + EPSILON].mean()


class DeepLDA(Embedded):
    @classmethod
    def fit(cls, task: Task, rng: np.random.Generator) -> Self:
        features, queries = torch.from_numpy(standardised(task.content.visual, task.known)), task.queries
        with seeded(rng):
            network = nn.Sequential(
                nn.Linear(features.shape[1], HIDDEN),
                nn.ReLU(),
                nn.Linear(HIDDEN, HIDDEN),
                nn.ReLU(),
                nn.Linear(HIDDEN, WIDTH),
            )
        optimiser = torch.optim.Adam(network.parameters(), lr=0.001, fused=True)
        for batch in batches(len(queries), 1, EPOCHS, FEWEST_STEPS, rng):
            query = queries[batch]
            inside = np.append(columns_of(task.lists, query[0]), query)
            outside = irrelevant_to(query.repeat(OTHERS), task, rng)
            embedded = network(features[np.concatenate([inside, outside])])
            optimiser.zero_grad()
            (-lda_objective(list(embedded.split([len(inside), OTHERS])))).backward()
            # The objective has no upper bound: one easy list must not undo the others.
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
        vectors = unit(standardised(network(features).detach().numpy(), task.known))
        return cls(vectors, vectors)
