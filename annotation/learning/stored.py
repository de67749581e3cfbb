"""Arrays and models in the file store."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from annotation import storage
from recommender import saved
from recommender.models.base import Model


def write_arrays(campaign_id: int, subject: str, arrays: Mapping[str, NDArray[Any]]) -> str:
    return _write(campaign_id, subject, saved.dump_arrays(arrays))


def read_arrays(name: str) -> dict[str, NDArray[Any]]:
    return saved.parse_arrays(storage.local_copy(name).read_bytes())


def write_model(campaign_id: int, model: Model) -> str:
    return _write(campaign_id, "models", saved.dump_model(model))


def read_model(name: str) -> Model:
    """Imports torch."""
    return saved.parse_model(storage.local_copy(name).read_bytes())


def _write(campaign_id: int, subject: str, content: bytes) -> str:
    name = storage.new_name(campaign_id, subject, ".safetensors")
    with storage.writing(name) as path:
        path.write_bytes(content)
    return name
