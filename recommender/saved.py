"""The stored form of models and other arrays: safetensors with a format version, never pickles."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from recommender.models import model_class
from recommender.models.base import Model

FORMAT_VERSION = 1


class UnreadableArrays(ValueError):
    pass


def dump_arrays(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    # safetensors writes a strided array's memory as it lies, without complaint.
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save({**contiguous, "_format": np.array(FORMAT_VERSION)})


def parse_arrays(content: bytes) -> dict[str, NDArray[Any]]:
    try:
        arrays = safetensors.numpy.load(content)
    except SafetensorError as error:
        raise UnreadableArrays(f"The saved file is damaged: {error}") from error
    version = arrays.pop("_format", None)
    if version != FORMAT_VERSION:
        raise UnreadableArrays(f"The saved file has format {version}; this version reads {FORMAT_VERSION}.")
    return arrays


def dump_model(model: Model) -> bytes:
    return dump_arrays({**model.to_arrays(), "_model": np.frombuffer(model.name.encode(), np.uint8)})


def parse_model(content: bytes) -> Model:
    arrays = parse_arrays(content)
    return model_class(arrays.pop("_model").tobytes().decode()).from_arrays(arrays)
