import math
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotation import __version__
from annotation.config.checks import settings_problems
from annotation.errors import Refusal

MIGRATION_LOCK = 0x7A67


def at_least(lowest: int, kind: Callable[[str], Any] = int) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not lowest <= (value := kind(text)) < math.inf:
            raise ArgumentTypeError(f"must be {lowest} or more")
        return value

    return number


class TagworthCommand(BaseCommand):
    """Brings the database up to date first, and turns a refusal into a one-line error."""

    requires_system_checks: Any = []
    uses_database = True

    def add_base_argument(self, parser: ArgumentParser, *args: Any, **options: Any) -> None:
        """Django's options would outnumber most commands' own in --help."""
        options["help"] = SUPPRESS
        parser.add_argument(*args, **options)

    def get_version(self) -> str:
        return __version__

    def execute(self, *args: Any, **options: Any) -> Any:
        if problems := list(settings_problems()):
            raise CommandError("\n".join(problems))
        if self.uses_database:
            migrate()
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(self.describe(refusal)) from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        except OSError as error:
            if options.get("traceback"):
                raise
            raise CommandError(str(error)) from None

    def describe(self, refusal: Refusal) -> str:
        return f"{refusal.field}: {refusal.detail}" if refusal.field else refusal.detail


def migrate() -> None:
    with _migrating_alone():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _migrating_alone() -> Iterator[None]:
    if settings.EMBEDDED_DATABASE:
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise CommandError(f"DATABASE_URL: {error}") from None
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        yield
        cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
