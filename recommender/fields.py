"""Sparse views of free text and of profile fields, with columns that keep their meaning between rounds."""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recommender.dataset import no_columns

WORD_COLUMNS = 2**15
PROFILE_COLUMNS = 2**10
MOST_NUMERIC_LEVELS = 12
NUMERIC_BANDS = 8


def stable_key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def caption(title: str, description: str) -> str:
    return ". ".join(part for part in (title.strip(), description.strip()) if part)


def caption_words(captions: Sequence[str]) -> csr_array:
    """videos x hashed words, 1 where a caption has the word."""
    from sklearn.feature_extraction.text import HashingVectorizer  # takes a second to import

    if not any(captions):
        return no_columns(len(captions))
    hasher = HashingVectorizer(
        n_features=WORD_COLUMNS, analyzer=_words, binary=True, norm=None, dtype=np.float32
    )
    return csr_array(hasher.transform(captions))


def _words(caption: str) -> list[str]:
    """A year counts as its decade too."""
    words = re.findall(r"\w+", caption.casefold())
    return words + [f"{word[:3]}#" for word in words if len(word) == 4 and word.isdigit()]


def profile_view(profiles: Sequence[Mapping[str, Any]]) -> csr_array:
    """viewers x hashed (field, value) pairs. A number with many values, such as an age, goes in bands."""
    fields: dict[str, dict[str, list[int]]] = {}
    for row, profile in enumerate(profiles):
        for name, value in profile.items():
            if value is not None and value != "":
                fields.setdefault(name, {}).setdefault(str(value), []).append(row)
    if not fields:
        return no_columns(len(profiles))
    rows: list[int] = []
    columns: list[int] = []
    for name, levels in fields.items():
        for level, viewers in _banded(levels).items():
            # A value that one viewer has, such as a name, says nothing about another.
            if len(viewers) > 1:
                rows += viewers
                columns += [stable_key(f"{name}={level}") % PROFILE_COLUMNS] * len(viewers)
    view = csr_array((np.ones(len(rows), np.float32), (rows, columns)), (len(profiles), PROFILE_COLUMNS))
    view.data[:] = 1
    return view


def _banded(levels: dict[str, list[int]]) -> dict[str, list[int]]:
    if len(levels) <= MOST_NUMERIC_LEVELS:
        return levels
    try:
        numbers = [float(level) for level in levels]
    except ValueError:
        return levels
    everyone = np.repeat(numbers, [len(viewers) for viewers in levels.values()])
    edges = np.nanquantile(everyone, np.arange(1, NUMERIC_BANDS) / NUMERIC_BANDS).tolist()
    bands: dict[str, list[int]] = {}
    for number, viewers in zip(numbers, levels.values(), strict=True):
        bands.setdefault(f"band {bisect(edges, number)}", []).extend(viewers)
    return bands
