"""The penalties, as prior variances that are learned from the training data (empirical Bayes)."""

import math

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from recommender.dataset import Indices
from recommender.models.default.design import BANDS, Design
from recommender.models.default.matrices import Sparse, tensor

OFFSET_VARIANCE = 0.12
VIEW_VARIANCE = 0.02
"""Where learning starts, and what holds for as long as the records say nothing."""

EFFECTS = (((0, 1), 3.0), ((1, 2), 1.0), ((2,), 8.0), ((1,), 8.0))
"""A variance is its starting value times four effects: of the vector's column, of the view, of the band
within the view, and of the column within the view. Each is given by the axes that it pools, and by how
many well-determined weights it takes to pull it halfway from 1."""


class Priors:
    """A table of variances: (each view, then the offsets) x bands x the vector's columns."""

    def __init__(self, design: Design, offset_bands: Indices, width: int) -> None:
        self.names = [view.name for view in design.views] + ["offset"]
        start = [VIEW_VARIANCE / view.energy for view in design.views] + [OFFSET_VARIANCE]
        self._start = tensor(np.array(start))[:, None, None].expand(-1, BANDS, width)
        self.table = self._start.clone()
        weight_cells = np.concatenate([BANDS * place + view.bands for place, view in enumerate(design.views)])
        offset_cells = BANDS * len(design.views) + offset_bands
        self._cells = [tensor(cells, np.int64) for cells in (weight_cells, offset_cells)]
        self._members = [
            _membership(cells, BANDS * len(self.names)) for cells in (weight_cells, offset_cells)
        ]

    def of_weights(self) -> Tensor:
        return self.table.flatten(0, 1).index_select(0, self._cells[0])

    def start_of_weights(self) -> Tensor:
        return self._start[..., 0].flatten()[self._cells[0]]

    def of_offsets(self) -> Tensor:
        return self.table.flatten(0, 1).index_select(0, self._cells[1])

    def learn(self, means: tuple[Tensor, Tensor], determined: tuple[Tensor, Tensor]) -> None:
        """MacKay's update: squared size over the number of values that the data determines.

        Each argument holds the weights' part, then the offsets'.
        """
        squares = self._by_cell(means[0].square(), means[1].square()) / self._start
        counts = self._by_cell(*determined)
        effects = [torch.ones_like(counts[:1, :1, :1]) for _ in EFFECTS]
        for _ in range(5):
            for place, (axes, doubt) in enumerate(EFFECTS):
                others = math.prod(effects[:place] + effects[place + 1 :])
                seen = (squares / others).sum(axes, keepdim=True)
                effects[place] = (seen + doubt) / (counts.sum(axes, keepdim=True) + doubt)
        self.table = self._start * math.prod(effects)

    def _by_cell(self, of_weights: Tensor, of_offsets: Tensor) -> Tensor:
        total = self._members[0].transposed_times(of_weights) + self._members[1].transposed_times(of_offsets)
        return total.view_as(self.table)


def _membership(cells: Indices, count: int) -> Sparse:
    return Sparse(
        csr_array((np.ones(len(cells), np.float32), cells, np.arange(len(cells) + 1)), (len(cells), count))
    )
