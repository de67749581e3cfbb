from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from annotation.errors import Forbidden, Invalid, Missing, Refusal


class ServerError(Refusal):
    status = 500
    default_code = "server_error"


class TooOften(Refusal):
    status = 429
    default_code = "throttled"


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"code": refusal.code, "detail": refusal.detail}, status=refusal.status)
    context = {"heading": HTTPStatus(refusal.status).phrase.capitalize(), "detail": refusal.detail}
    return render(request, "error.html", context, status=refusal.status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal_page(request, Missing("There is nothing at this address."))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    # Plain text, since a page cannot be made for a host that is not allowed.
    detail = "Tagworth does not answer at this address. Its operator can set TAGWORTH_URL to it."
    if isinstance(exception, DisallowedHost):
        return HttpResponse(detail, content_type="text/plain", status=400)
    return refusal_page(request, Invalid("The request is malformed or too large."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return refusal_page(request, Forbidden("This form has expired. Go back, reload the page and try again."))


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    return refusal_page(request, TooOften(f"Too many wrong passwords. Try again in {minutes} minutes."))


def server_error(request: HttpRequest) -> HttpResponse:
    return refusal_page(request, ServerError("Something went wrong on the server. Its log has the cause."))
