import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from annotation.models.operations import Heartbeat

logger = logging.getLogger(__name__)


def beat(process: str) -> None:
    Heartbeat.objects.update_or_create(**_identity(process), defaults={"seen_at": timezone.now()})


@contextmanager
def beating(process: str) -> Iterator[None]:
    """Show signs of life from a thread, whatever the main one is busy with."""
    stop = threading.Event()

    def keep_beating() -> None:
        while not stop.wait(settings.SWEEP_SECONDS):
            try:
                beat(process)
            except DatabaseError as error:
                logger.warning("Could not record a heartbeat: %s", error)
                connection.close()
        connection.close()

    beat(process)
    threading.Thread(target=keep_beating, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
        with suppress(DatabaseError):
            Heartbeat.objects.filter(**_identity(process)).delete()


def forget_this_host() -> None:
    """So that a new start is not taken for ready on the last one's heartbeats."""
    Heartbeat.objects.filter(host=socket.gethostname()).exclude(process=Heartbeat.BACKUP).delete()


def _identity(process: str) -> dict[str, Any]:
    return {"process": process, "host": socket.gethostname(), "pid": os.getpid()}
