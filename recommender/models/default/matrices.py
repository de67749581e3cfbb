"""The few products that training is made of, on whichever device there is."""

import warnings
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
TINY = 1e-12


def tensor(array: NDArray[Any], dtype: type = np.float32) -> Tensor:
    return torch.from_numpy(np.require(array, dtype, ["C", "W"])).to(DEVICE)


def array(values: Tensor) -> NDArray[Any]:
    return values.cpu().numpy()


class Pattern:
    """Where a sparse matrix has entries, row by row."""

    def __init__(self, starts: NDArray[Any], columns: NDArray[Any]) -> None:
        self.starts, self.columns = tensor(starts, np.int32), tensor(columns, np.int32)
        self.counts = tensor(np.diff(starts))

    def times(self, values: Tensor, dense: Tensor) -> Tensor:
        # Several times faster than a sparse product on a CPU, and repeatable on a GPU.
        return embedding_bag(
            self.columns, dense, self.starts, mode="sum", per_sample_weights=values, include_last_offset=True
        )

    def sampled(self, left: Tensor, right: Tensor) -> Tensor:
        """The entries of `left @ right.T` that lie in the pattern."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR support is in beta"
            zeros, shape = left.new_zeros(len(self.columns)), (len(left), len(right))
            where = torch.sparse_csr_tensor(self.starts, self.columns, zeros, shape, check_invariants=False)
            return torch.sparse.sampled_addmm(where, left, right.T).values()


class Sparse:
    """With `squared`, a product takes the square of each entry, as variances need."""

    def __init__(self, matrix: csr_array) -> None:
        flipped = matrix.T.tocsr()
        self._by_row, self._values = Pattern(matrix.indptr, matrix.indices), tensor(matrix.data)
        self._by_column, self._flipped = Pattern(flipped.indptr, flipped.indices), tensor(flipped.data)
        self.rows, self.energy = matrix.shape[0], float(self._values.square().sum())

    def add_product(self, total: Tensor, weights: Tensor, squared: bool = False) -> None:
        total += self._by_row.times(self._values.square() if squared else self._values, weights)

    def transposed_times(self, values: Tensor, squared: bool = False) -> Tensor:
        return self._by_column.times(self._flipped.square() if squared else self._flipped, values)


class Dense:
    """The squared entries are only ever summed, so an outer product stands in for them at little loss."""

    def __init__(self, matrix: NDArray[Any]) -> None:
        self._matrix = tensor(matrix)
        self._row_squares = torch.linalg.vector_norm(self._matrix, dim=1).square()
        self.rows, self.energy = len(matrix), float(self._row_squares.sum())
        columns = torch.stack([part.square().sum(0) for part in self._matrix.split(1024)]).sum(0)
        self._column_shares = columns / (self.energy + TINY)

    def add_product(self, total: Tensor, weights: Tensor, squared: bool = False) -> None:
        if squared:
            total.addr_(self._row_squares, self._column_shares @ weights)
        else:
            total.addmm_(self._matrix, weights)

    def transposed_times(self, values: Tensor, squared: bool = False) -> Tensor:
        if squared:
            return torch.outer(self._column_shares, self._row_squares @ values)
        return (values.T @ self._matrix).T


def dot(left: Tensor, right: Tensor) -> float:
    return float(torch.dot(left.reshape(-1), right.reshape(-1)))


def principal_axes(gram: Tensor) -> tuple[Tensor, Tensor]:
    """The eigenvalues of a Gram matrix, largest first, and their vectors as columns."""
    # In single precision, the solver fails to converge on some matrices of low rank.
    strengths, axes = torch.linalg.eigh(gram.double())
    return strengths.flip(0).clamp(min=0).float(), axes.flip(1).float()
