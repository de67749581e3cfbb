import gc
import tempfile
from argparse import ArgumentParser
from typing import Any

import waitress
from django.conf import settings
from django.urls import get_resolver

from annotation.management import supervisor
from annotation.management.base import TagworthCommand
from annotation.services import caches, invitations


def _proxy_options() -> dict[str, Any]:
    if not settings.BEHIND_TLS:
        return {}
    return {
        "url_scheme": "https",
        "trusted_proxy": settings.TRUSTED_PROXY,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }


class Command(TagworthCommand):
    help = "Run one web server. `serve` starts it for you."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=supervisor.DEFAULT_PORT, help="default: %(default)s")

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        from annotation.config.wsgi import application

        if not supervisor.exit_with_supervisor():
            self.stdout.write(invitations.first_account_notice(supervisor.site_url(port)))
            self.stdout.flush()
        # Import every view now, not during someone's first request.
        get_resolver().reverse_dict  # noqa: B018
        # A full collection would otherwise walk all that was imported, while requests wait.
        gc.freeze()
        # Uploads are spooled, and the system's temporary folder is often small or in memory.
        settings.CACHE_DIR.mkdir(exist_ok=True)
        tempfile.tempdir = str(settings.CACHE_DIR)
        with caches.kept_tidy():
            waitress.serve(
                application,
                host=settings.LISTEN_HOST,
                port=port,
                threads=settings.WEB_THREADS,
                connection_limit=900,
                asyncore_use_poll=True,
                max_request_body_size=settings.MAX_UPLOAD_BYTES,
                ident="Tagworth",
                **_proxy_options(),
            )
