"""Writing a campaign out: the whole folder, or one table."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from annotation import bulk, storage
from annotation.errors import Invalid
from annotation.learning.features import Features
from annotation.models.campaigns import Campaign
from annotation.models.relevance import RelevanceList
from annotation.selectors import exports
from annotation.tables import cbvrp, writers
from annotation.tables.features import write_npz

LABEL_STUDIO = "label-studio"
FOLDER_ENTRIES = (
    "videos.csv",
    "records.csv",
    "tags.csv",
    "viewers.csv",
    "features.npz",
    "relevance.csv",
    "media",
)


def table_stream(campaign: Campaign, table: str, form: str) -> tuple[Iterator[bytes], str, str]:
    """The bytes, their content type and a name for the file."""
    if form == LABEL_STUDIO:
        if table != "annotations":
            raise Invalid("Only annotations can be written for Label Studio.", field="format")
        tasks = writers.json_array_stream(exports.label_studio_tasks(campaign))
        return tasks, "application/json", f"{LABEL_STUDIO}.json"
    write, content_type = writers.FORMATS[form]
    return write(*exports.EXPORTS[table].table(campaign)), content_type, f"{table}.{form}"


def export_tables(campaign: Campaign, folder: Path, tables: Iterable[str], form: str) -> list[str]:
    with _draft_in(folder) as draft, bulk.snapshot():
        for table in tables:
            stream, _, name = table_stream(campaign, table, form)
            _write(draft / name, stream)
        return _publish(draft, folder)


def export_folder(campaign: Campaign, folder: Path, *, copy_media: bool = True) -> list[str]:
    """The folder format. It never overwrites, so no file of an older export is left among its own."""
    if taken := [name for name in FOLDER_ENTRIES if (folder / name).exists()]:
        raise Invalid(f"{folder} holds {', '.join(taken)} already. Export to a new folder.")
    with _draft_in(folder) as draft:
        originals: dict[str, str] = {}
        with bulk.snapshot():
            path_of = partial(_media_path, originals, copy_media)
            _write(draft / "videos.csv", writers.csv_stream(*exports.videos(campaign, path_of)))
            for table in ("records", "tags", "viewers"):
                _write(draft / f"{table}.csv", table_stream(campaign, table, "csv")[0])
            _write_features_and_relevance(campaign, draft)
        for path, source in originals.items():
            stored = source.removeprefix(storage.STORED_SOURCE_PREFIX)
            (draft / path).parent.mkdir(exist_ok=True)
            shutil.copyfile(source if stored == source else storage.local_copy(stored), draft / path)
        return _publish(draft, folder)


def _media_path(originals: dict[str, str], copy: bool, video_id: str, source: str) -> str:
    """Files in the store are always copied, as no other installation could find them there."""
    if not source.startswith(storage.STORED_SOURCE_PREFIX) and not (copy and Path(source).is_file()):
        return source
    # Ids can hold anything, and may differ only in case; the digest keeps the names apart.
    digest = hashlib.sha256(video_id.encode()).hexdigest()[:12]
    path = f"media/{re.sub(r'[^A-Za-z0-9]+', '-', video_id)[:60]}-{digest}{PurePosixPath(source).suffix}"
    originals[path] = source
    return path


def _write_features_and_relevance(campaign: Campaign, draft: Path) -> None:
    video_ids = dict(campaign.videos.values_list("pk", "external_id").iterator(exports.ROWS_AT_ONCE))
    features = Features(campaign)
    if pks := [pk for pk in features.video_pks.tolist() if pk in video_ids]:
        blocks = (matrix for _, matrix in features.chunks(pks))
        write_npz(draft / "features.npz", [video_ids[pk] for pk in pks], features.width, blocks)
    stored = RelevanceList.objects.filter(video__campaign=campaign).order_by("video_id")
    if lists := {
        video_ids[pk]: [video_ids[other] for other in relevant if other in video_ids]
        for pk, relevant in stored.values_list("video_id", "relevant")
    }:
        cbvrp.write_relevance(draft / "relevance.csv", lists)


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """A hidden folder to write in, so that an export that fails leaves no half-written file."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".export-") as draft:
            yield Path(draft)
    except OSError as error:
        raise Invalid(f"The export to {folder} failed: {error}") from error


def _write(path: Path, stream: Iterator[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(stream)


def _publish(draft: Path, folder: Path) -> list[str]:
    return sorted(path.replace(folder / path.name).name for path in list(draft.iterdir()))
