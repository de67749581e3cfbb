"""The choices that a user can make about an import."""

import math
from dataclasses import dataclass, field

from annotation.errors import Invalid

TAG_MODES = ("complete", "hints", "ignore")
UNKNOWN_VIDEO_MODES = ("refuse", "skip", "add")
EVERY_FILE = "*"


@dataclass(frozen=True)
class Options:
    tags: str = "complete"
    threshold: float | None = None
    """The least rating or watch time that counts as a watch."""
    unknown_videos: str = "refuse"
    replace_features: bool = False
    decimal: str | None = None
    encoding: str | None = None
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a file's name, or `EVERY_FILE`: its own column name -> our field, or "" to leave it out."""
    kinds: dict[str, str] = field(default_factory=dict)
    """For a file's name: the kind of table that it is, or "skip"."""

    def __post_init__(self) -> None:
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise Invalid("This must be a finite number.", field="threshold")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise Invalid(f"“{self.encoding}” is not a text encoding.", field="encoding") from None

    def columns_of(self, name: str) -> dict[str, str]:
        return self.columns.get(EVERY_FILE, {}) | self.columns.get(name, {})
