import logging
import time
from typing import Any

from django.conf import settings
from django.db import connection

from annotation.management import supervisor
from annotation.management.base import TagworthCommand
from annotation.models.operations import Heartbeat
from annotation.services import heartbeats, sweeper

logger = logging.getLogger(__name__)


class Command(TagworthCommand):
    help = "Restart dropped jobs and expire abandoned claims, for ever. `serve` starts it for you."

    def handle(self, *args: Any, **options: Any) -> None:
        supervisor.exit_with_supervisor()
        last_write = time.monotonic()
        while True:
            try:
                heartbeats.beat(Heartbeat.SWEEPER)
                gap, last_write = time.monotonic() - last_write, time.monotonic()
                # If we could not write for long, neither could the workers: let them renew their leases.
                if gap < settings.JOB_LEASE_SECONDS / 2:
                    sweeper.take_back_lapsed()
                sweeper.sweep()
            except Exception:
                logger.exception("A sweep failed")
                connection.close()
            time.sleep(settings.SWEEP_SECONDS)
