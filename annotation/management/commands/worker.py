import os
import signal
import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning, WorkerTerminate
from celery.signals import setup_logging, worker_ready
from django.conf import settings

from annotation.config.celery import app
from annotation.management import supervisor
from annotation.management.base import TagworthCommand
from annotation.models.jobs import Lane
from annotation.services import caches, heartbeats

POLL_SECONDS = 0.25
# Annotators, rounds and imports go first where they share a machine with the long jobs.
NICENESS = {Lane.ROUNDS: 0, Lane.IMPORTS: 0, Lane.MEDIA: 10, Lane.BACKGROUND: 10}


def _interrupt(*_: Any) -> None:
    raise WorkerTerminate(0)


def _stop_at_once_on_signals(**_: Any) -> None:
    """Celery would wait for the running job, which may take hours. An interrupted job is queued again."""
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, _interrupt)


def _keep_our_logging(**_: Any) -> None:
    """Any receiver of `setup_logging` stops Celery from setting up its own."""


class Command(TagworthCommand):
    help = "Run one Celery worker. `serve` starts one for each lane."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("lane", choices=Lane.values)

    def handle(self, *args: Any, lane: str, **options: Any) -> None:
        supervisor.exit_with_supervisor()
        os.nice(NICENESS[Lane(lane)])
        # The checks would import every view.
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        # Its warning about running as root concerns pickled messages, which are not accepted here.
        warnings.simplefilter("ignore", SecurityWarning)
        worker_ready.connect(_stop_at_once_on_signals)
        setup_logging.connect(_keep_our_logging)
        if not settings.REDIS_URL:
            from kombu.transport.sqlalchemy import Transport

            # As a transport option it would be passed on to SQLAlchemy, which refuses it.
            Transport.polling_interval = POLL_SECONDS
        with heartbeats.beating(lane), caches.kept_tidy():
            self.consume(lane)

    def consume(self, lane: str) -> None:
        app.Worker(
            queues=[lane],
            hostname=f"{lane}-{os.getpid()}@%h",
            pool_cls="solo",
            concurrency=1,
            prefetch_multiplier=1,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
