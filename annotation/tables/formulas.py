"""Text that a spreadsheet would run as a formula is written behind an apostrophe, and read back without."""

import pyarrow as pa
import pyarrow.compute as pc

# Apostrophes that were already there get one more, so that the change can always be undone.
_FORMULA = r"('*[=+\-@\t\r＝＋－＠])"


def protect(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, f"^{_FORMULA}", r"'\1")


def restore(text: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    return pc.replace_substring_regex(text, f"^'{_FORMULA}", r"\1")
