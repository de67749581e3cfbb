"""Nested dataclasses of arrays and numbers, to and from a flat mapping of arrays."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def pack(value: Any, name: str = "") -> dict[str, NDArray[Any]]:
    if is_dataclass(value):
        parts = [field.name for field in fields(value)]
    elif isinstance(value, csr_array):
        parts = list(SPARSE_PARTS)
    else:
        return {name: np.asarray(value)}
    return {
        key: array for part in parts for key, array in pack(getattr(value, part), f"{name}/{part}").items()
    }


def unpack(kind: Any, arrays: Mapping[str, NDArray[Any]], name: str = "") -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(*(unpack(field.type, arrays, f"{name}/{field.name}") for field in fields(kind)))
    if kind is csr_array:
        *parts, shape = (arrays[f"{name}/{part}"] for part in SPARSE_PARTS)
        return csr_array(tuple(parts), tuple(shape))
    return arrays[name].item() if kind is float else arrays[name]
