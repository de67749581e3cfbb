import io
import json
import os
import shutil
from base64 import b64encode
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotation import bulk, storage
from annotation.errors import Invalid
from annotation.models.catalogue import Video
from annotation.models.operations import Heartbeat
from annotation.services import heartbeats
from annotation.services.backup import FILES, FORMAT, MANIFEST, OnStep, backed_up_models, table_entry

ROWS_PER_LINE = 2000


def back_up(target: Path, on_step: OnStep) -> int:
    """Safe while the installation runs. Returns the number of videos whose files lie outside it."""
    if target.exists():
        raise Invalid(f"{target} exists already.")
    if not target.parent.is_dir():
        raise Invalid(f"There is no folder {target.parent}.")
    # While this heartbeat lasts nothing is deleted from the store, so it holds all that the snapshot names.
    with heartbeats.beating(Heartbeat.BACKUP), TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        draft.touch(0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            with bulk.snapshot():
                manifest = {"format": FORMAT, "migrations": MigrationLoader(connection).graph.leaf_nodes()}
                archive.writestr(MANIFEST, json.dumps(manifest | {"made_at": str(timezone.now())}))
                for model in backed_up_models(apps):
                    on_step(f"Saving {model._meta.verbose_name_plural}")
                    _write_table(archive, model)
                outside = Video.objects.filter(source__startswith="/").count()
                uploads = Video.objects.filter(source__startswith=storage.STORED_SOURCE_PREFIX)
                outside += uploads.exclude(source__contains=f":{storage.CAMPAIGNS}/").count()
            on_step("Saving files")
            for name in storage.list_files(storage.CAMPAIGNS):
                _write_file(archive, name)
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.rename(target)
    return outside


def _write_table(archive: ZipFile, model: type[models.Model]) -> None:
    """The column names, then lines that each hold many rows."""
    columns = [field.attname for field in model._meta.concrete_fields]
    rows = model._base_manager.order_by().values_list(*columns).iterator(ROWS_PER_LINE)
    with io.TextIOWrapper(archive.open(table_entry(model), "w", force_zip64=True), "utf-8") as out:
        print(json.dumps(columns), file=out)
        while chunk := list(islice(rows, ROWS_PER_LINE)):
            print(json.dumps(chunk, default=_as_text), file=out)


def _as_text(value: object) -> str:
    """In the form that its field's `to_python` reads."""
    return b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _write_file(archive: ZipFile, name: str) -> None:
    # One that has gone since the listing was let go before the snapshot. Videos do not compress.
    with (
        suppress(FileNotFoundError),
        default_storage.open(name) as stored,
        archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as out,
    ):
        shutil.copyfileobj(stored, out)
