"""A block of rows read as ids, text, numbers and lists, with each fault tied to its row and column."""

import ast
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotation.models.catalogue import MAX_ID_LENGTH, UNSTORABLE
from annotation.tables import formulas, numbers
from annotation.tables.blocks import Block, Source
from annotation.tables.columns import Layout, seconds_in_unit
from annotation.tables.problems import Problems, quoted

YES_NO = dict.fromkeys(("true", "t", "yes", "y", "watched"), 1.0) | dict.fromkeys(
    ("false", "f", "no", "n"), 0.0
)


@dataclass
class Cells:
    name: str
    source: Source
    layout: Layout
    block: Block
    problems: Problems
    marks: dict[int | None, str | None]
    """The decimal mark of each column as far as the file has shown it; under None, the user's choice."""

    def __post_init__(self) -> None:
        self.good = np.ones(len(self.block.numbers), bool)

    def __len__(self) -> int:
        return len(self.good)

    def refuse(self, rows: np.ndarray, at: int, complaint: str) -> None:
        if len(faulty := np.flatnonzero(rows & self.good)):
            value = self.text(at)[int(faulty[0])].as_py()
            self.problems.add(
                f"{self.name}, row {self.block.numbers[faulty[0]]}, column {self.source.header[at]}: "
                f"{quoted(value) if value else 'the empty cell'} {complaint}.",
                similar=len(faulty) - 1,
            )
            self.good[faulty] = False

    def text(self, at: int) -> pa.Array:
        column = self.block.columns[at]
        if pa.types.is_nested(column.type):
            dumped = [
                None if value is None else json.dumps(value, default=str) for value in column.to_pylist()
            ]
            column = pa.array(dumped, pa.string())
        elif pa.types.is_duration(column.type):
            column = pa.array([f"0:00:{span.total_seconds()}" if span else "" for span in column.to_pylist()])
        elif pa.types.is_floating(column.type):
            column = pc.if_else(pc.is_nan(column), None, column)
            with suppress(pa.ArrowInvalid):  # whole numbers, such as ids, are spelled without an exponent
                column = column.cast(pa.int64())
        text = pc.replace_substring(column.cast(pa.string()).fill_null(""), "\0", "")
        text = pc.utf8_trim_whitespace(text)
        if self.source.separator:
            text = formulas.restore(text)
        return text if pc.all(pc.string_is_ascii(text)).as_py() else pc.utf8_normalize(text, "NFC")

    def column_name(self, at: int) -> str:
        name = pa.array([self.source.header[at]])
        return str(formulas.restore(name)[0] if self.source.separator else name[0])

    def limited(self, at: int, limit: int) -> pa.Array:
        text = self.text(at)
        self.refuse(pc.utf8_length(text).to_numpy() > limit, at, f"is longer than {limit:,} characters")
        return text

    def ids(self, field: str) -> pa.Array:
        at = self.layout.fields[field]
        text = self.limited(at, MAX_ID_LENGTH)
        self.refuse(pc.binary_length(text).to_numpy() == 0, at, "needs an id")
        return text

    def numbers(self, at: int) -> np.ndarray:
        """Floats, with NaN where a cell is empty."""
        return self._parse(at, numbers.number)

    def seconds(self, at: int) -> np.ndarray:
        unit = seconds_in_unit(self.source.header[at])
        return self._parse(at, lambda value, mark: numbers.seconds(value, mark, unit), unit)

    def yes_or_no(self, at: int) -> np.ndarray:
        def parse(value: str, mark: str | None) -> float:
            with suppress(ValueError):
                return YES_NO[value] if value in YES_NO else numbers.number(value, mark)
            return np.nan

        values = self._parse(at, parse)
        self.refuse(~np.isin(values, (0, 1)), at, "is not 1 or 0, true or false, or yes or no")
        return np.asarray(values == 1)

    def _parse(self, at: int, parse: Callable[[str, str | None], float], unit: float = 1.0) -> np.ndarray:
        column = self.block.columns[at]
        mark = self.marks.get(None) or self.marks.get(at)
        # Formats with numbers of their own always give a point; between semicolons, 4.860 may be thousands.
        separator = self.source.separator
        point_is_decimal = not separator or mark == "." or (mark is None and separator != ";")
        values = None
        if point_is_decimal and not pa.types.is_temporal(column.type):
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
                values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False) * unit
        if values is None:
            encoded = self.text(at).dictionary_encode()
            spellings = [numbers.tidy(value) for value in encoded.dictionary.to_pylist()]
            mark = self.marks[at] = mark or numbers.decimal_mark(spellings)
            which = encoded.indices.to_numpy()
            parsed = np.full(len(spellings), np.nan)
            faults: dict[str, list[int]] = {}
            for index, spelling in enumerate(spellings):
                decided = "." in spelling and (not separator or (point_is_decimal and mark is None))
                try:
                    parsed[index] = parse(spelling, "." if decided else mark)
                except ValueError as error:
                    faults.setdefault(str(error), []).append(index)
            for complaint, indices in faults.items():
                self.refuse(np.isin(which, indices), at, complaint)
            values = parsed[which]
        self.refuse(np.isinf(values), at, "is not a finite number")
        return values

    def lists(self, at: int) -> tuple[np.ndarray, pa.Array]:
        """Every entry of the cells' lists, and the position in the block of the row that it came from."""
        text = self.text(at)
        lists = pc.split_pattern(text, ",")
        for mark in "\n;|":  # The rarer a mark is within a tag, the more it counts as the separator.
            if pc.any(has_mark := pc.match_substring(text, mark)).as_py():
                lists = pc.if_else(has_mark, pc.split_pattern(text, mark), lists)
        if pc.any(pc.starts_with(text, "[")).as_py():
            written = pa.array([_written_list(cell) for cell in text.to_pylist()], lists.type)
            lists = pc.coalesce(written, lists)
        return pc.list_parent_indices(lists).to_numpy(), pc.utf8_trim_whitespace(lists.flatten())


def _written_list(cell: str) -> list[str] | None:
    """The entries of a JSON or Python list; those that are objects give their names."""
    if cell.startswith("[") and cell.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                names = (entry.get("name") if isinstance(entry, dict) else entry for entry in parse(cell))
                return [UNSTORABLE.sub("", str(name)) for name in names if name is not None]
    return None
