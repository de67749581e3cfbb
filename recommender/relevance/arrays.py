"""Small array steps that the methods share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import qr
from scipy.sparse import csr_array

from recommender.dataset import Floats, Indices, Mask

BLOCK_CELLS = 2**23


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices of rows, each few enough that rows x width floats take little memory."""
    step = max(1, BLOCK_CELLS // max(width, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def unit(vectors: NDArray[Any]) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


def standardised(features: Floats, known: Mask) -> Floats:
    """Centred on the known videos, with a mean square of 1. Missing rows stay zero."""
    present = np.asarray(features.any(axis=1))
    if not (present & known).any():
        return np.zeros(features.shape, np.float32)
    centred = (features - features[present & known].mean(axis=0)) * present[:, None]
    return np.asarray(centred / max(centred[present & known].std(), 1e-12), np.float32)


def ones_at(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> csr_array:
    cells = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    matrix = csr_array((np.ones(len(cells[0]), np.float32), cells), shape)
    matrix.data[:] = 1
    return matrix


def row_sizes(matrix: csr_array) -> Indices:
    return np.diff(matrix.indptr)


def column_sizes(matrix: csr_array) -> Indices:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def columns_of(matrix: csr_array, row: int) -> Indices:
    return np.asarray(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]])


def keep_cells(matrix: csr_array, rows: Mask | None, columns: Mask) -> csr_array:
    cells = matrix.tocoo()
    keep = columns[cells.col] if rows is None else rows[cells.row] & columns[cells.col]
    return ones_at(cells.row[keep], cells.col[keep], matrix.shape)


def scaled(matrix: csr_array, rows: ArrayLike = 1, columns: ArrayLike = 1) -> csr_array:
    by_row = np.repeat(np.broadcast_to(rows, matrix.shape[0]), row_sizes(matrix))
    by_column = np.broadcast_to(columns, matrix.shape[1])[matrix.indices]
    values = (matrix.data * by_row * by_column).astype(np.float32)
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def unit_rows(matrix: csr_array) -> csr_array:
    return scaled(matrix, rows=1 / np.sqrt(np.maximum(matrix.multiply(matrix).sum(axis=1), 1e-12)))


def at_most(rows: Indices, count: int, rng: np.random.Generator) -> Indices:
    return rows if len(rows) <= count else np.sort(rng.choice(rows, count, replace=False))


def leading_axes(matrix: Any, rank: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The largest singular values of a matrix or linear operator, and their right vectors as columns.

    Both are padded with zeros to `rank`.
    """
    values, axes = np.zeros(rank, np.float32), np.zeros((matrix.shape[1], rank), np.float32)
    if not min(matrix.shape):
        return values, axes
    # Randomised subspace iteration, made orthogonal on the side of the rows only.
    left = rng.standard_normal((matrix.shape[0], min(rank + 16, *matrix.shape)), dtype=np.float32)
    for _ in range(5):
        left = qr(matrix @ (matrix.T @ left), overwrite_a=True, mode="economic", check_finite=False)[0]
    right = matrix.T @ left
    squares, rotation = np.linalg.eigh((right.T @ right).astype(np.float64))
    found = min(rank, int((squares > 1e-5 * max(squares[-1], 1e-12)).sum()))
    values[:found] = np.sqrt(squares[::-1][:found])
    axes[:, :found] = right @ (rotation[:, ::-1][:, :found] / values[:found]).astype(np.float32)
    return values, axes
