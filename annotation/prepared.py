"""The queries of the busiest requests, compiled once: Django takes far longer to write one than to run it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, QuerySet

Row = TypeVar("Row")


class _Parameter(Expression):
    output_field = Field()

    def __init__(self, place: int) -> None:
        super().__init__()
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def prepared(build: Callable[..., "QuerySet[Any, Row]"]) -> Callable[..., list[Row]]:
    """Turn a function that makes a queryset into one that returns its rows.

    `build` runs once, with stand-ins for its positional arguments, so it may only pass those to filters
    or ask whether they are None. They must be numbers or text. Keyword arguments reach it as they are.
    """

    @lru_cache(128)
    def compiled(given: tuple[bool, ...], **shape: Any) -> tuple[Any, Any, str, Any]:
        stand_ins = (_Parameter(place) if present else None for place, present in enumerate(given))
        queryset = build(*stand_ins, **shape)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, template = compiler.as_sql()
        return queryset, compiler, sql, template

    def rows(*values: Any, **shape: Any) -> list[Row]:
        queryset, compiler, sql, template = compiled(tuple(value is not None for value in values), **shape)
        parameters = [values[one.place] if isinstance(one, _Parameter) else one for one in template]
        # Each thread has its own connection. Django still runs the query and makes the rows.
        compiler = _with(compiler, connection=connections[DEFAULT_DB_ALIAS], as_sql=lambda: (sql, parameters))
        query = _with(queryset.query, get_compiler=lambda using: compiler)
        try:
            return list(_with(queryset, _query=query))
        except OverflowError:  # SQLite has no integer this large, and so no row with it
            return []

    return rows


def _with(original: Any, **changes: Any) -> Any:
    changed = object.__new__(type(original))
    vars(changed).update(vars(original), **changes)
    return changed
