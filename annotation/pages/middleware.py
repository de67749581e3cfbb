import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware
from django.urls import reverse
from prometheus_client import Histogram

from annotation.errors import Invalid
from annotation.pages.errors import refusal_page

Handler = Callable[[HttpRequest], HttpResponse]

logger = logging.getLogger("annotation.requests")

REQUEST_SECONDS = Histogram("tagworth_request_seconds", "Time to answer a request", ["view", "status"])


def observe(get_response: Handler) -> Handler:
    """Time and log each request, by its view: paths hold viewers' ids and one-time secrets."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started
        view = request.resolver_match.view_name if request.resolver_match else "unknown"
        REQUEST_SECONDS.labels(view, response.status_code).observe(seconds)
        facts = {
            "method": request.method,
            "view": view,
            "status": response.status_code,
            "seconds": round(seconds, 4),
        }
        logger.info("%(method)s %(view)s %(status)s in %(seconds)s s", facts, extra=facts)
        response.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware


def refuse_null_characters(get_response: Handler) -> Handler:
    """PostgreSQL cannot hold them, or search for them."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return refusal_page(request, Invalid("The address holds a null character."))
        return get_response(request)

    return middleware


class AddressMiddleware(CommonMiddleware):
    """Django's checks of the host and the final slash, with two exceptions for programs."""

    def process_request(self, request: HttpRequest) -> HttpResponsePermanentRedirect | None:
        # Load balancers probe a server by its own address.
        if request.path == reverse("healthz"):
            return None
        # A client would follow a redirect with GET, or not at all, and its body would be lost unnoticed.
        if request.path.startswith("/api/v1/") and self.should_redirect_with_slash(request):
            request.path_info += "/"
        return super().process_request(request)
