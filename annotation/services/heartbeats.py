import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.db import DatabaseError
from django.utils import timezone

from annotation.models.operations import Heartbeat
from annotation.services.repeating import repeating


def beat(process: str) -> None:
    Heartbeat.objects.update_or_create(**_identity(process), defaults={"seen_at": timezone.now()})


@contextmanager
def beating(process: str) -> Iterator[None]:
    beat(process)
    try:
        with repeating(partial(beat, process), settings.SWEEP_SECONDS, "record a heartbeat"):
            yield
    finally:
        with suppress(DatabaseError):
            Heartbeat.objects.filter(**_identity(process)).delete()


def forget_this_host() -> None:
    """So that a new start is not taken for ready on the last one's heartbeats."""
    Heartbeat.objects.filter(host=socket.gethostname()).exclude(process=Heartbeat.BACKUP).delete()


def _identity(process: str) -> dict[str, Any]:
    return {"process": process, "host": socket.gethostname(), "pid": os.getpid()}
