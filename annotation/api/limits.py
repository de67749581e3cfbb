"""Limits that hold for every request."""

import time
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from django.core.cache import cache
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from annotation.models.catalogue import UNSTORABLE

MAX_JSON_DEPTH = 32
WINDOW_SECONDS = 60


class BoundedJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        too_deep = ParseError(f"JSON can be nested at most {MAX_JSON_DEPTH} levels deep.")
        try:
            parsed = super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise too_deep from None
        level = [parsed]
        for _ in range(MAX_JSON_DEPTH + 1):
            if any(isinstance(value, str) and UNSTORABLE.search(value) for value in level):
                raise ParseError("The JSON holds a null character or half of a surrogate pair.")
            if not (level := [inner for value in level for inner in _inside(value)]):
                return parsed
        raise too_deep


def _inside(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    return value if isinstance(value, list) else []


class AccountThrottle(BaseThrottle):
    """A counter for each minute. The framework's own throttle rewrites a list of every request."""

    def allow_request(self, request: Request, view: Any) -> bool:
        key = f"requests:{request.user.pk or request.META['REMOTE_ADDR']}:{time.time() // WINDOW_SECONDS:.0f}"
        cache.add(key, 0, 2 * WINDOW_SECONDS)
        return cache.incr(key) <= settings.REQUESTS_PER_MINUTE

    def wait(self) -> float:
        return WINDOW_SECONDS - time.time() % WINDOW_SECONDS
