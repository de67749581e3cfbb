"""Numbers and lengths of time as people write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from annotation.tables.columns import SECONDS_IN

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n"}
AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)")
ISO_PERIOD = re.compile(r"pt(?=\d)(?:(\d+)h)?(?:(\d+)m)?(?:(\d+(?:\.\d+)?)s)?")
WITH_UNIT = re.compile(rf"(.*\d)({'|'.join(SECONDS_IN)})")


def tidy(text: str) -> str:
    return re.sub(r"[\s$€£¥]", "", unicodedata.normalize("NFKC", text)).replace("−", "-").casefold()


def decimal_mark(values: Iterable[str]) -> str | None:
    """The mark that a column uses, if any value shows it: 12,5 and 1,234.5 do, and 1,234 does not."""
    for value in values:
        marks = re.findall("[.,]", value)
        if marks and not AMBIGUOUS.fullmatch(re.sub("[a-z]+$", "", value)):
            grouping_only = len(marks) > 1 and len(set(marks)) == 1
            return {".": ",", ",": "."}[marks[0]] if grouping_only else marks[-1]
    return None


def number(value: str, mark: str | None) -> float:
    """The value of a tidied cell, NaN if it is missing; a ValueError ends the sentence about it."""
    if value in MISSING:
        return math.nan
    if AMBIGUOUS.fullmatch(value) and mark is None:
        raise ValueError(
            "may be a decimal or have a thousands separator; "
            "choose the decimal mark in the preview or with --decimal"
        )
    if not AMBIGUOUS.fullmatch(value):
        mark = decimal_mark([value])
    grouping = "." if mark == "," else ","
    if grouping in value and not re.fullmatch(rf"[-+]?\d{{1,3}}(\{grouping}\d{{3}})+([.,]\d*)?", value):
        raise ValueError("is not a number")
    try:
        return float(value.replace(grouping, "").replace(",", "."))
    except ValueError:
        raise ValueError("is not a number") from None


def seconds(value: str, mark: str | None, unit: float) -> float:
    if match := CLOCK.fullmatch(value) or ISO_PERIOD.fullmatch(value):
        hours, minutes, rest = (float(part.replace(",", ".")) for part in match.groups("0"))
        return hours * 3600 + minutes * 60 + rest
    if match := WITH_UNIT.fullmatch(value):
        return number(match[1], mark) * SECONDS_IN[match[2]]
    return number(value, mark) * unit
