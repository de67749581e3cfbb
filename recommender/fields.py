"""Sparse views of free text and of profile fields, with columns that keep their meaning between rounds."""

import math
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import chain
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
    """viewers x hashed (field, value) pairs."""
    if not any(profiles):
        return no_columns(len(profiles))
    edges = band_edges(profiles)
    levels = [_levels(profile, edges) for profile in profiles]
    # A value that one viewer has, such as a name, says nothing about another.
    counts = Counter(chain.from_iterable(levels))
    column_of = {level: stable_key(level) % PROFILE_COLUMNS for level, count in counts.items() if count > 1}
    columns = [sorted({column_of[level] for level in own if level in column_of}) for own in levels]
    indices = np.fromiter(chain.from_iterable(columns), np.int32)
    starts = np.cumsum([0, *map(len, columns)])
    return csr_array((np.ones(len(indices), np.float32), indices, starts), (len(profiles), PROFILE_COLUMNS))


def profile_columns(profile: Mapping[str, Any], edges: Mapping[str, list[float]]) -> list[int]:
    """One more viewer's columns in a `profile_view`, given the `band_edges` of its profiles."""
    return sorted({stable_key(level) % PROFILE_COLUMNS for level in _levels(profile, edges)})


def band_edges(profiles: Sequence[Mapping[str, Any]]) -> dict[str, list[float]]:
    """A field that is a number with many values, such as an age, goes in bands of equal size."""
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for profile in profiles:
        for name, value in profile.items():
            values[name][str(value)] += 1
    edges = {}
    for name, counts in values.items():
        numbers = {number: count for value, count in counts.items() if (number := _number(value)) is not None}
        if len(numbers) > MOST_NUMERIC_LEVELS:
            everyone = np.repeat(list(numbers), list(numbers.values()))
            edges[name] = np.quantile(everyone, np.arange(1, NUMERIC_BANDS) / NUMERIC_BANDS).tolist()
    return edges


def _levels(profile: Mapping[str, Any], edges: Mapping[str, list[float]]) -> list[str]:
    levels = []
    for name, value in profile.items():
        if name in edges and (number := _number(str(value))) is not None:
            levels.append(f"{name}=band {bisect(edges[name], number)}")
        elif value is not None and value != "":
            levels.append(f"{name}={value}")
    return levels


def _number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None
