"""Runs the web server, the workers and the sweeper as child processes, and restarts any that dies."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.client import HTTPConnection

from django.conf import settings
from django.core.management import CommandError

from annotation.models.jobs import Lane
from annotation.services import heartbeats
from annotation.services.sweeper import prepare_embedded_broker

logger = logging.getLogger(__name__)

DEFAULT_PORT = 8000
SUPERVISED = "SUPERVISED_BY_TAGWORTH"
STOP_SECONDS = 5
RESTART_SECONDS = 1


def require_free_port(port: int) -> None:
    family = socket.AF_INET6 if ":" in settings.LISTEN_HOST else socket.AF_INET
    try:
        socket.create_server((settings.LISTEN_HOST, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on port {port}: {error}. Choose another with --port.") from None


def site_url(port: int) -> str:
    return settings.PUBLIC_URL or f"http://127.0.0.1:{port}"


def supervise(port: int, on_ready: Callable[[], None]) -> None:
    """Returns after Ctrl-C or SIGTERM, with every child gone."""
    if not settings.REDIS_URL:
        prepare_embedded_broker()
    heartbeats.forget_this_host()
    stopping = threading.Event()
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, lambda *_: stopping.set())
    commands = [("web", "--port", str(port)), ("sweeper",), *(("worker", lane) for lane in Lane.values)]
    children = {command: _start(command) for command in commands}
    try:
        ready = False
        while not stopping.wait(RESTART_SECONDS if ready else 0.2):
            for command, child in children.items():
                if child.poll() is not None:
                    logger.warning(
                        "“%s” ended with status %s; starting it again", " ".join(command), child.returncode
                    )
                    children[command] = _start(command)
            if not ready and (ready := _answers(port)):
                on_ready()
    finally:
        _stop(list(children.values()))


def exit_with_supervisor() -> bool:
    """Returns whether there is one. Its pipe on standard input closes even if it is killed outright."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        os._exit(1)

    if supervised := bool(os.environ.pop(SUPERVISED, None)):
        threading.Thread(target=watch, daemon=True).start()
    return supervised


def _start(command: tuple[str, ...]) -> subprocess.Popen[bytes]:
    # In a group of its own, so that Ctrl-C reaches only the supervisor.
    return subprocess.Popen(
        [sys.executable, "-m", "annotation.management", *command],
        stdin=subprocess.PIPE,
        cwd=settings.PACKAGE_DIR.parent,
        env=os.environ | {SUPERVISED: "1", "TAGWORTH_DATA": str(settings.DATA_DIR)},
        process_group=0,
    )


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(deadline - time.monotonic(), 0))
        # The group also holds whatever the child itself started.
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def _answers(port: int) -> bool:
    probe = HTTPConnection(settings.LISTEN_HOST, port, timeout=5)
    try:
        probe.request("GET", "/healthz", headers={"Host": "localhost"})
        return probe.getresponse().status == HTTPStatus.OK
    except OSError:
        return False
    finally:
        probe.close()
