import logging
import time
from typing import Any

from django.conf import settings
from django.db import connection

from annotation.management import supervisor
from annotation.management.base import TagworthCommand
from annotation.services.sweeper import sweep

logger = logging.getLogger(__name__)


class Command(TagworthCommand):
    help = "Restart dropped jobs and expire abandoned claims, for ever. `serve` starts it for you."

    def handle(self, *args: Any, **options: Any) -> None:
        supervisor.exit_with_supervisor()
        while True:
            try:
                sweep()
            except Exception:
                logger.exception("A sweep failed")
                connection.close()
            time.sleep(settings.SWEEP_SECONDS)
