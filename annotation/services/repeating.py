import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection

logger = logging.getLogger(__name__)


@contextmanager
def repeating(action: Callable[[], object], seconds: float, purpose: str) -> Iterator[None]:
    """Call `action` from a thread for as long as the block runs, whatever the block is busy with."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(seconds):
            try:
                action()
            except Exception as error:
                logger.warning("Could not %s: %s", purpose, error)
                connection.close()
        connection.close()

    # Inside a caller's transaction another connection would see nothing.
    if not connection.in_atomic_block:
        threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
