"""The file store: a local folder or an S3 bucket. A stored file is never changed, so copies stay valid."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from annotation.models.operations import Heartbeat, PostponedDeletion

CAMPAIGNS = "campaigns"
COPIES = "files"
STORED_SOURCE_PREFIX = "storage:"
ABANDONED_SECONDS = 2 * 24 * 3600


def is_local() -> bool:
    return isinstance(default_storage, FileSystemStorage)


def campaign_folder(campaign_id: int) -> str:
    return f"{CAMPAIGNS}/{campaign_id}"


def new_name(campaign_id: int, subject: str, suffix: str = "") -> str:
    return f"{campaign_folder(campaign_id)}/{subject}/{uuid4().hex}{suffix}"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder on the data disk, from which a file moves into a local store in one step."""
    parent = settings.CACHE_DIR / "scratch"
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)


def delete_abandoned_scratch() -> None:
    """Folders of processes that were killed."""
    for folder in (settings.CACHE_DIR / "scratch").glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(folder)


def store(name: str, draft: Path, *, keep_copy: bool = True) -> None:
    """Move a finished file into the store. `keep_copy` spares this machine fetching it from a bucket."""
    with draft.open("rb") as content:
        if is_local():
            # The row that names the file will outlive a power cut, so its bytes must too.
            os.fsync(content.fileno())
        else:
            default_storage.save(name, File(content))
    if keep_copy or is_local():
        _move(draft, _local_path(name))


@contextmanager
def writing(name: str) -> Iterator[Path]:
    """A path to write to. The file appears in the store whole, or not at all."""
    with scratch_folder() as folder:
        draft = folder / Path(name).name
        yield draft
        store(name, draft)


def local_copy(name: str) -> Path:
    path = _local_path(name)
    if not is_local() and not path.exists():
        with scratch_folder() as folder, default_storage.open(name) as stored:
            with (folder / "copy").open("wb") as copy:
                shutil.copyfileobj(stored, copy)
            _move(folder / "copy", path)
    return path


def forget_deleted_files() -> None:
    """Drop this machine's copies of files that have left the bucket."""
    for folder, _, names in os.walk(copies := settings.CACHE_DIR / COPIES):
        if names and not is_local():
            _, stored = default_storage.listdir(Path(folder).relative_to(copies).as_posix())
            for name in set(names).difference(stored):
                Path(folder, name).unlink(missing_ok=True)


def list_files(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (f"{folder}/{name}".lstrip("/") for name in files)
        for name in folders:
            yield from list_files(f"{folder}/{name}".lstrip("/"))


def delete(name: str) -> None:
    if _postponed(name, is_folder=False):
        return
    default_storage.delete(name)
    _local_path(name).unlink(missing_ok=True)


def delete_folder(folder: str) -> None:
    if _postponed(folder, is_folder=True):
        return
    for name in list(list_files(folder)):
        default_storage.delete(name)
    shutil.rmtree(_local_path(folder), ignore_errors=True)


def _postponed(name: str, *, is_folder: bool) -> bool:
    """A running backup may still need the file; the sweeper deletes it afterwards."""
    if backing_up := Heartbeat.alive().filter(process=Heartbeat.BACKUP).exists():
        PostponedDeletion.objects.create(name=name, is_folder=is_folder)
    return backing_up


def _local_path(name: str) -> Path:
    copies = default_storage if is_local() else FileSystemStorage(settings.CACHE_DIR / COPIES)
    return Path(copies.path(name))


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
