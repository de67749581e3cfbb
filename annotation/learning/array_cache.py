"""Arrays on this machine's disk, memory-mapped, so that a warm round reads little. All can be made again."""

import json
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from numpy.typing import NDArray
from scipy.sparse import csr_array

from annotation import storage
from annotation.models.campaigns import Campaign

Arrays = Mapping[str, NDArray[Any]]

LAYOUT_VERSION = 1


def digest(*parts: Any) -> str:
    hasher = blake2b(digest_size=16)
    for part in parts:
        hasher.update(
            part.tobytes() if isinstance(part, np.ndarray) else json.dumps(part, sort_keys=True).encode()
        )
        hasher.update(b"\0")
    return hasher.hexdigest()


def campaign_cache(campaign_id: int) -> Path:
    return settings.CACHE_DIR / "arrays" / str(campaign_id)


def cached(campaign: Campaign, name: str, key: str, build: Callable[[], Arrays]) -> Arrays:
    """The arrays stored under `key`, or else those that `build` makes, which replace the name's others."""
    entry = _shelf(campaign, name) / key
    if found := _read(entry):
        return found
    arrays = build()
    entry.parent.mkdir(parents=True, exist_ok=True)
    with storage.scratch_folder() as scratch:
        (scratch / "new").mkdir()
        for label, array in arrays.items():
            np.save(scratch / "new" / label, array)
        # Entries come and go by renaming, so a reader sees a whole one or none. Losing a race does no harm.
        for old in entry.parent.iterdir():
            with suppress(OSError):
                old.rename(scratch / old.name)
        with suppress(OSError):
            (scratch / "new").rename(entry)
    return _read(entry) or arrays


def outdated(campaign: Campaign, name: str) -> Arrays:
    """Whatever is stored under the name, for a `build` that can reuse a part of it."""
    return next(map(_read, _shelf(campaign, name).glob("*")), {})


def cached_campaigns() -> set[int]:
    return {int(folder.name) for folder in campaign_cache(0).parent.glob("[0-9]*")}


def forget(campaign_id: int) -> None:
    shutil.rmtree(campaign_cache(campaign_id), ignore_errors=True)


def sparse_to_arrays(matrix: csr_array) -> dict[str, NDArray[Any]]:
    return {
        "data": matrix.data,
        "indices": matrix.indices,
        "indptr": matrix.indptr,
        "shape": np.array(matrix.shape),
    }


def sparse_from_arrays(arrays: Arrays) -> csr_array:
    return csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), tuple(arrays["shape"]))


def _shelf(campaign: Campaign, name: str) -> Path:
    # Another database may have had a campaign of this number.
    return campaign_cache(campaign.pk) / digest(LAYOUT_VERSION, campaign.created_at.timestamp()) / name


def _read(entry: Path) -> Arrays:
    try:
        return {path.stem: np.asarray(np.load(path, mmap_mode="c")) for path in entry.iterdir()}
    except (OSError, ValueError, EOFError):
        return {}
