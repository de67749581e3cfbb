"""Which video each media file is."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath


def match_files(
    sources: Mapping[str, str], known: Collection[str], claimed: Collection[str]
) -> dict[str, str]:
    """From each file's name and source, the source of each video id.

    A file that a table already points to is left to that table. Otherwise its id is its relative path less
    the extension, unless a known video has its bare name; files that would share an id keep their extensions.
    """
    paths = {PurePosixPath(name): source for name, source in sources.items() if source not in claimed}
    full = Counter(path.with_suffix("") for path in paths)
    bare = Counter(path.stem for path in paths)
    matched = {}
    for path, source in paths.items():
        usual = str(path.with_suffix("") if full[path.with_suffix("")] == 1 else path)
        choices = [usual, str(path), *([path.name, path.stem] if bare[path.stem] == 1 else [])]
        matched[next((choice for choice in choices if choice in known), usual)] = source
    return matched
