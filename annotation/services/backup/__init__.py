"""A whole installation as one zip file: every table as JSON Lines, and every stored file.

The tables are written through Django's fields, so a backup of SQLite restores into PostgreSQL.
"""

from collections.abc import Callable

from django.apps.registry import Apps
from django.db import models

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"
# These describe running processes, not data.
LEFT_OUT = {"heartbeat", "postponeddeletion"}

OnStep = Callable[[str], None]


def backed_up_models(apps: Apps) -> list[type[models.Model]]:
    ours = apps.get_app_config("annotation").get_models(include_auto_created=True)
    kept = [model for model in ours if model._meta.managed and model._meta.model_name not in LEFT_OUT]
    return [apps.get_model("auth", "User"), *kept]


def table_entry(model: type[models.Model]) -> str:
    return f"tables/{model._meta.db_table}.jsonl"
