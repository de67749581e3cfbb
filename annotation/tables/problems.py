"""What is wrong with the files, gathered so that one attempt shows more than the first fault."""

from dataclasses import dataclass, field

from annotation.errors import Invalid

MAX_LISTED = 20


class TableError(Invalid):
    """A file cannot be imported. The message names the file, and the row and column if there is one."""


@dataclass
class Problems:
    messages: list[str] = field(default_factory=list)
    count: int = 0

    def add(self, message: str, similar: int = 0) -> None:
        self.count += 1 + similar
        if len(self.messages) < MAX_LISTED:
            self.messages.append(message + (f" ({similar:,} more rows have this fault.)" if similar else ""))

    def raise_if_any(self) -> None:
        if self.count:
            raise TableError("\n".join(self.messages))


def quoted(value: object) -> str:
    """A user's value, short and printable, for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
