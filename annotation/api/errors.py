"""One shape for every error: a code, a sentence, and the fields at fault where there are any."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from rest_framework.exceptions import ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from annotation.errors import Refusal


class AnyAccept(DefaultContentNegotiation):
    """Errors are JSON even for a client that accepts only the file that it asked for."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        fields = {error.field: error.detail} if error.field else {}
        return Response(_body(error.code, error.detail, fields), error.status)
    if isinstance(error, RequestDataTooBig):
        detail = f"A JSON body can be at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20} MB."
        return Response(_body("too_large", detail, {}), 413)
    if isinstance(error, ValidationError):
        fields = dict(_flatten(error.detail))
        general = fields.pop("", "")
        return Response(_body("invalid", general, fields), error.status_code)
    if response := exception_handler(error, context):
        detail = response.data["detail"]
        response.data = _body(detail.code, str(detail), {})
    return response


def _body(code: str, detail: str, fields: dict[str, str]) -> dict[str, Any]:
    if not fields:
        return {"code": code, "detail": detail}
    return {
        "code": code,
        "detail": " ".join(f"{name}: {why}" for name, why in fields.items()),
        "fields": fields,
    }


def _flatten(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, list) and all(isinstance(message, str) for message in detail):
        yield path, " ".join(detail)
    elif isinstance(detail, dict | list):
        for name, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
            general = name == api_settings.NON_FIELD_ERRORS_KEY
            yield from _flatten(inner, path if general else f"{path}.{name}".lstrip("."))
    else:
        yield path, str(detail)
