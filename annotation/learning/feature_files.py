"""A block of features on disk: plain .npy files in one folder of the file store."""

from collections.abc import Iterable
from functools import cached_property
from typing import IO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray

from annotation import storage
from annotation.errors import Conflict
from annotation.models.features import FeatureBlock

FORMAT_VERSION = 1


class BlockFiles:
    def __init__(self, block: FeatureBlock) -> None:
        if block.version != FORMAT_VERSION:
            raise Conflict(
                f"The stored features have format {block.version}; this version reads {FORMAT_VERSION}."
            )
        self.folder = block.folder

    @cached_property
    def videos(self) -> NDArray[np.int64]:
        return np.array(read_array(self.folder, "videos"))

    @cached_property
    def frame_ends(self) -> NDArray[np.int64]:
        return np.cumsum(read_array(self.folder, "counts"))

    def pooled(self, rows: NDArray[np.integer]) -> NDArray[np.float32]:
        # Mapped for each read, so that the pages read do not pile up in this process.
        return np.asarray(read_array(self.folder, "pooled")[rows])

    def frames(self, row: int) -> NDArray[np.float32]:
        start = self.frame_ends[row - 1] if row else 0
        return np.array(read_array(self.folder, "frames")[start : self.frame_ends[row]], np.float32)


def read_array(folder: str, name: str) -> np.ndarray:
    return np.load(storage.local_copy(f"{folder}/{name}.npy"), mmap_mode="r")


def write_array(folder: str, name: str, array: np.ndarray) -> None:
    with storage.writing(f"{folder}/{name}.npy") as draft:
        np.save(draft, array)


def write_rows(folder: str, name: str, parts: Iterable[np.ndarray], dtype: DTypeLike) -> list[int]:
    """Write matrices of one width below each other, holding one at a time. Returns their row counts."""

    def write_header(file: IO[bytes], shape: tuple[int, int]) -> None:
        # NumPy pads the header so that it keeps its length when the number of rows grows.
        npy.write_array_header_1_0(
            file, {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
        )

    counts: list[int] = []
    width = 0
    with storage.writing(f"{folder}/{name}.npy") as draft, draft.open("wb") as file:
        for part in parts:
            if not counts:
                width = part.shape[1]
                write_header(file, (0, width))
            file.write(np.ascontiguousarray(part, dtype).data)
            counts.append(len(part))
        file.seek(0)
        write_header(file, (sum(counts), width))
    return counts
