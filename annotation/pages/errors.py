from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from annotation.errors import Missing, Refusal


class ServerError(Refusal):
    status = 500
    default_code = "server_error"


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"code": refusal.code, "detail": refusal.detail}, status=refusal.status)
    context = {"heading": HTTPStatus(refusal.status).phrase.capitalize(), "detail": refusal.detail}
    return render(request, "error.html", context, status=refusal.status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal_page(request, Missing("There is nothing at this address."))


def server_error(request: HttpRequest) -> HttpResponse:
    return refusal_page(request, ServerError("Something went wrong on the server. Its log has the cause."))
