"""Ready-made feature vectors from .npz, Parquet, CSV or JSON Lines, a block at a time."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib import format as npy

from annotation.tables.cells import Cells
from annotation.tables.columns import DIMENSION, plain
from annotation.tables.options import Options
from annotation.tables.problems import Problems, TableError, quoted
from annotation.tables.reader import InputFile, Progress, open_table, quiet

NUMBERS_IN_BLOCK = 4_000_000
MAX_WIDTH = 20_000

Vectors = Iterator[tuple[pa.Array, np.ndarray]]


def is_npz(name: str) -> bool:
    return name.lower().endswith(".npz")


def holds_features(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return "features.npy" in archive.namelist()


def read_vectors(file: InputFile, options: Options, progress: Progress = quiet) -> Vectors:
    """Blocks of ids and their float32 vectors, all finite and of one width."""
    width = None
    for ids, vectors in _npz(file, progress) if is_npz(file.name) else _table(file, options, progress):
        width = width or vectors.shape[1]
        if vectors.shape[1] != width:
            raise TableError(
                f"{file.name}: video {quoted(ids[0])} has {vectors.shape[1]} features, "
                f"but those above have {width}."
            )
        if not 0 < width <= MAX_WIDTH:
            raise TableError(f"{file.name}: {width:,} features a video; there must be 1 to {MAX_WIDTH:,}.")
        with np.errstate(over="ignore"):
            vectors = vectors.astype(np.float32, copy=False)
        if not np.isfinite(vectors).all():
            row, column = np.argwhere(~np.isfinite(vectors))[0]
            raise TableError(
                f"{file.name}: the features of video {quoted(ids[int(row)])} hold NaN or infinity "
                f"(number {column + 1} of {width})."
            )
        yield ids, vectors


def _npz(file: InputFile, progress: Progress) -> Vectors:
    try:
        with zipfile.ZipFile(file.path) as archive:
            names = [name.removesuffix(".npy") for name in archive.namelist()]
            if not {"ids", "features"} <= set(names):
                raise TableError(
                    f"{file.name}: needs the arrays ids and features, but has {', '.join(names)}."
                )
            ids = _npz_ids(archive, file.name)
            done = 0
            for block in _npz_blocks(archive, file.name, len(ids)):
                yield ids[done : done + len(block)], block
                done += len(block)
                progress(f"Reading {file.name}", done / len(ids))
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError) as error:
        raise TableError(f"{file.name}: not a readable .npz file: {error}") from error


def _array_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    first_version = npy.read_magic(stream) == (1, 0)
    return npy.read_array_header_1_0(stream) if first_version else npy.read_array_header_2_0(stream)


def _npz_ids(archive: zipfile.ZipFile, name: str) -> pa.Array:
    with archive.open("ids.npy") as stream:
        shape, _, dtype = _array_header(stream)
        if len(shape) != 1 or dtype.kind not in "USiu":
            raise TableError(
                f"{name}: ids must be a row of text or whole numbers. Save it as ids.astype(str)."
            )
        ids = np.frombuffer(stream.read(), dtype)
    text = np.char.decode(ids, "utf-8") if dtype.kind == "S" else ids.astype(str)
    return pc.utf8_normalize(pc.utf8_trim_whitespace(pa.array(text.tolist(), pa.string())), "NFC")


def _npz_blocks(archive: zipfile.ZipFile, name: str, count: int) -> Iterator[np.ndarray]:
    with archive.open("features.npy") as stream:
        shape, by_column, dtype = _array_header(stream)
        if len(shape) != 2 or dtype.kind not in "fiub" or shape[0] != count:
            raise TableError(
                f"{name}: features must be numbers with one row for each of the {count:,} ids, "
                f"but is {dtype} of shape {shape}."
            )
        size = max(NUMBERS_IN_BLOCK // max(shape[1], 1), 1)
        if by_column:  # as pandas gives them: rows are not contiguous, so they are read from a copy on disk
            with TemporaryDirectory() as folder:
                whole = np.load(archive.extract("features.npy", folder), mmap_mode="r")
                yield from (
                    np.array(whole[start : start + size], order="C") for start in range(0, count, size)
                )
            return
        for start in range(0, count, size):
            rows = min(size, count - start)
            yield np.frombuffer(stream.read(rows * shape[1] * dtype.itemsize), dtype).reshape(rows, shape[1])


def _table(file: InputFile, options: Options, progress: Progress) -> Vectors:
    problems = Problems()
    with open_table(file, options) as table:
        listed = table.layout.fields.get("features")
        header, others = table.source.header, table.layout.others
        numbered = [at for at in others if DIMENSION.fullmatch(plain(header[at]))]
        columns = numbered if len(numbered) > 1 else others
        if numbered == columns:
            columns.sort(key=lambda at: int("".join(filter(str.isdigit, header[at]))))
        for cells in table.cells(problems, progress):
            ids = cells.ids("video_id")
            vectors = _from_columns(cells, columns) if listed is None else _from_lists(cells, listed)
            problems.raise_if_any()
            yield ids, vectors


def _from_columns(cells: Cells, columns: Iterable[int]) -> np.ndarray:
    values = []
    for at in columns:
        values.append(cells.numbers(at))
        cells.refuse(np.isnan(values[-1]), at, "is not a number (NaN)")
    return np.array(values, np.float32).reshape(-1, len(cells)).T


def _from_lists(cells: Cells, at: int) -> np.ndarray:
    lists = cells.block.columns[at]
    try:
        if not pa.types.is_nested(lists.type):
            lists = pa.array(
                [json.loads(cell or "[]") for cell in cells.text(at).to_pylist()], pa.list_(pa.float64())
            )
        widths = pc.list_value_length(lists).fill_null(0).to_numpy()
        values = lists.flatten().cast(pa.float64()).to_numpy(zero_copy_only=False)
    except (ValueError, TypeError, RecursionError, pa.ArrowException) as error:
        raise TableError(
            f"{cells.name}, column {cells.source.header[at]}: each cell must be a list of numbers, "
            f"like [0.1, 0.2] ({error})."
        ) from error
    cells.refuse(widths != widths[0], at, f"does not have {widths[0]} numbers, as the rows above do")
    cells.problems.raise_if_any()
    return np.asarray(values.reshape(len(cells), widths[0]))


def write_npz(path: Path, ids: list[str], width: int, blocks: Iterable[np.ndarray]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open(zipfile.ZipInfo("ids.npy"), "w", force_zip64=True) as stream:
            npy.write_array(stream, np.array(ids))
        with archive.open(zipfile.ZipInfo("features.npy"), "w", force_zip64=True) as stream:
            npy.write_array_header_1_0(
                stream, {"descr": "<f4", "fortran_order": False, "shape": (len(ids), width)}
            )
            for block in blocks:
                stream.write(block.astype("<f4", copy=False).tobytes())
