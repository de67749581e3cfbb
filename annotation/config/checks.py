"""Settings that would fail later, or fail quietly, stop every command at its start."""

import os
from collections.abc import Iterator
from difflib import get_close_matches
from urllib.parse import urlsplit

from django.conf import settings

from annotation.config.environment import names_read

MIN_SECRET_LENGTH = 50
READ_ELSEWHERE = {"TAGWORTH_WEIGHTS"}


def settings_problems() -> Iterator[str]:
    known = names_read | READ_ELSEWHERE
    for name in os.environ.keys() - known:
        if name.startswith("TAGWORTH_") and (meant := get_close_matches(name, known, n=1, cutoff=0.92)):
            yield f"{name} is not a setting. Did you mean {meant[0]}?"
    address = urlsplit(settings.PUBLIC_URL)
    if settings.PUBLIC_URL and (
        address.scheme not in ("http", "https") or not address.hostname or address.path
    ):
        yield "TAGWORTH_URL must look like https://tagworth.example.com, with no path."
    if settings.LISTEN_HOST not in ("127.0.0.1", "localhost", "::1") and not settings.PUBLIC_URL:
        yield "TAGWORTH_HOST opens the server to the network, so set TAGWORTH_URL to the address people use."
    if settings.DEBUG and settings.PUBLIC_URL:
        yield "TAGWORTH_DEBUG would show secrets to anyone who reaches TAGWORTH_URL. Unset one of them."
    if len(settings.SECRET_KEY) < MIN_SECRET_LENGTH:
        yield f"TAGWORTH_SECRET_KEY needs {MIN_SECRET_LENGTH} characters or more; try `openssl rand -hex 32`."
    if settings.S3_BUCKET and not os.environ.get("TAGWORTH_SECRET_KEY"):
        yield "With TAGWORTH_S3_BUCKET, set TAGWORTH_SECRET_KEY too, so that every machine has the same key."
    if settings.REDIS_URL and not settings.REDIS_URL.startswith(("redis://", "rediss://")):
        yield "REDIS_URL must start with redis:// or rediss://."
    oidc = {name for name in names_read if name.startswith("TAGWORTH_OIDC_")}
    if (unset := {name for name in oidc if not os.environ.get(name)}) and unset != oidc:
        yield f"Single sign-on also needs {', '.join(sorted(unset))}."
