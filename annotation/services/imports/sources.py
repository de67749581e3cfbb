"""Where an import's files come from: this machine, or the file store."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from django.core.files.storage import default_storage

from annotation import storage
from annotation.errors import Invalid
from annotation.media import VIDEO_SUFFIXES
from annotation.tables.catalogue import Locate, beside_table
from annotation.tables.reader import InputFile
from annotation.tables.survey import find_files, is_table


@dataclass
class Sources:
    files: list[InputFile] = field(default_factory=list)
    stored_media: dict[str, str] = field(default_factory=dict)
    """The source of each video in the file store, by the name that the user knows."""
    locate: Locate = beside_table


def is_video(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in VIDEO_SUFFIXES


def from_paths(paths: Iterable[str | Path]) -> Sources:
    """For the command line only: it can name anything on the machine or in the bucket."""
    names = [str(path) for path in paths]
    in_bucket = [name for name in names if name.startswith("s3://")]
    stored = from_store({name: key for address in in_bucket for name, key in _listing(address).items()})
    local = list(find_files(Path(name) for name in names if name not in in_bucket))
    fetched = set(stored.files)
    return Sources(
        local + stored.files,
        stored.stored_media,
        lambda table, path: stored.locate(table, path) if table in fetched else beside_table(table, path),
    )


def from_store(stored_names: Mapping[str, str]) -> Sources:
    """A table among these files can point to the videos among them, and to nothing else."""
    media = {name: storage.STORED_SOURCE_PREFIX + key for name, key in stored_names.items() if is_video(name)}
    uses = Counter(map(posixpath.basename, media))
    by_base = {base: source for name, source in media.items() if uses[base := posixpath.basename(name)] == 1}

    def locate(table: InputFile, path: str) -> str | None:
        path = path.replace("\\", "/")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(table.name), path))
        return media.get(beside) or by_base.get(posixpath.basename(path))

    files = [
        InputFile(name, storage.local_copy(key) if is_table(name) else Path(key))
        for name, key in stored_names.items()
        if name not in media
    ]
    return Sources(files, media, locate)


def _bucket() -> tuple[str | None, str]:
    """The store's bucket, and the prefix that it keeps to."""
    return getattr(default_storage, "bucket_name", None), getattr(default_storage, "location", "")


def _listing(address: str) -> dict[str, str]:
    bucket, _, prefix = address.removeprefix("s3://").partition("/")
    own_bucket, root = _bucket()
    if bucket != own_bucket:
        kept = f"the bucket {own_bucket}" if own_bucket else "a local folder"
        raise Invalid(
            f"{address}: only this installation's own bucket can be read, and its files are in {kept}."
        )
    if not PurePosixPath(prefix).is_relative_to(root):
        raise Invalid(f"{address}: only files below {root} can be read.")
    parts = PurePosixPath(prefix).relative_to(root).parts
    folder = "/".join(parts)
    # The installation's own copies and thumbnails are not videos to import.
    own = () if parts else (posixpath.dirname(storage.campaign_folder(0)) + "/",)
    keys = [key for key in storage.list_files(folder) if not key.startswith(own) and "/." not in f"/{key}"]
    if not keys:
        raise Invalid(f"{address}: there are no files in this folder of the bucket.")
    return {key.removeprefix(folder).lstrip("/"): key for key in sorted(keys)}
