import json
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from annotation import bulk, storage
from annotation.errors import Conflict, Invalid
from annotation.models.campaigns import Campaign
from annotation.services.backup import FILES, FORMAT, MANIFEST, OnStep, backed_up_models, table_entry

# Every other field's value is the same in JSON as in the database.
CONVERTED = (models.BinaryField, models.DateField, models.DecimalField, models.UUIDField, models.JSONField)


def restore(source: Path, on_step: OnStep) -> None:
    """Fill an empty installation. The tables are loaded as they were then, and migrated from there."""
    if Campaign.objects.exists() or User.objects.exists():
        raise Conflict("This installation is not empty. Restore into a new TAGWORTH_DATA, or a new database.")
    executor = MigrationExecutor(connection)
    try:
        with ZipFile(source) as archive:
            then = _migrations_of(archive, executor)
            shutil.rmtree(settings.CACHE_DIR, ignore_errors=True)
            on_step("Restoring files")
            _restore_files(archive)
            executor.migrate(then)
            _restore_tables(archive, backed_up_models(executor.loader.project_state(then).apps), on_step)
    except (BadZipFile, KeyError, zlib.error) as error:
        raise Invalid(f"{source} is damaged, or is not a Tagworth backup: {error}") from None
    finally:
        MigrationExecutor(connection).migrate(executor.loader.graph.leaf_nodes())


def _migrations_of(archive: ZipFile, executor: MigrationExecutor) -> list[tuple[str, str]]:
    manifest = json.loads(archive.read(MANIFEST))
    then = [(app, name) for app, name in manifest["migrations"] if app in ("annotation", "auth")]
    if manifest["format"] > FORMAT or not set(then) <= executor.loader.graph.nodes.keys():
        raise Invalid("This backup was made by a newer Tagworth. Upgrade first.")
    return then


def _restore_files(archive: ZipFile) -> None:
    for entry in archive.namelist():
        if entry.startswith(FILES):
            with storage.writing(entry.removeprefix(FILES)) as draft, draft.open("wb") as out:
                shutil.copyfileobj(archive.open(entry), out)


@transaction.atomic
def _restore_tables(archive: ZipFile, tables: list[type[models.Model]], on_step: OnStep) -> None:
    for model in tables:
        on_step(f"Restoring {model._meta.verbose_name_plural}")
        with archive.open(table_entry(model)) as lines:
            by_name: dict[str, Any] = {field.attname: field for field in model._meta.concrete_fields}
            fields = [by_name[name] for name in json.loads(next(lines))]
            bulk.insert_rows(model._meta.db_table, [field.column for field in fields], _rows(lines, fields))
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _rows(lines: Iterator[bytes], fields: list[Any]) -> Iterator[list[Any]]:
    converted = [(index, field) for index, field in enumerate(fields) if isinstance(field, CONVERTED)]
    for line in lines:
        for row in json.loads(line):
            for index, field in converted:
                row[index] = field.get_db_prep_save(field.to_python(row[index]), connection)
            yield row
