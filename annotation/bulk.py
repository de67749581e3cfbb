"""Many rows in and out of the database without making model instances."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from django.db import connection, transaction

SQLITE_VALUES = 999
BULK_CACHE_KILOBYTES = 200_000


def insert_rows(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    target = f"{table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return
        # Many rows in each statement take half the time of one row in each.
        one_row, remaining = f"({', '.join('?' * len(columns))})", iter(rows)
        while some := list(islice(remaining, SQLITE_VALUES // len(columns))):
            values = list(chain.from_iterable(some))
            connection.connection.execute(
                f"INSERT INTO {target} VALUES {','.join([one_row] * len(some))}", values
            )


@contextmanager
def staged_rows(table: str, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> Iterator[None]:
    """Hold rows in a temporary table, given each column's SQL type. Filling it locks nobody out."""
    definition = ", ".join(f"{connection.ops.quote_name(name)} {kind}" for name, kind in columns.items())
    with connection.cursor() as cursor:
        cursor.execute(f"DROP TABLE IF EXISTS {table}")
        cursor.execute(f"CREATE TEMPORARY TABLE {table} ({definition})")
        with _one_local_transaction():
            insert_rows(table, list(columns), rows)
        if connection.vendor == "postgresql":
            cursor.execute(f"ANALYZE {table}")
        yield
        cursor.execute(f"DROP TABLE {table}")


@contextmanager
def large_cache() -> Iterator[None]:
    """Indexes that do not fit SQLite's page cache are written out again and again while rows are added."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA cache_size").fetchone()
        cursor.execute(f"PRAGMA cache_size = -{BULK_CACHE_KILOBYTES}")
        try:
            yield
        finally:
            connection.connection.execute(f"PRAGMA cache_size = {usual}")


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as it is at one moment, without holding up a writer."""
    outermost = not connection.in_atomic_block
    with _one_local_transaction():
        if outermost and connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield


@contextmanager
def _one_local_transaction() -> Iterator[None]:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    # Django would begin with the write lock on the main file, which temporary tables do not need.
    connection.ensure_connection()
    with connection.connection:
        connection.connection.execute("BEGIN DEFERRED")
        yield
