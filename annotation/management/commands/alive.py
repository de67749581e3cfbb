import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from annotation.selectors.health import PROCESSES, live_processes


class Command(BaseCommand):
    help = "Fail unless this host's worker or sweeper shows signs of life: a container's health check."
    requires_system_checks: Any = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("process", choices=PROCESSES)

    def handle(self, *args: Any, process: str, **options: Any) -> None:
        if not live_processes(host=socket.gethostname())[process]:
            raise CommandError(f"No sign of life from {process} on this host.")
