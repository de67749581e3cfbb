from argparse import ArgumentParser
from typing import Any

from annotation.management import supervisor
from annotation.management.base import TagworthCommand
from annotation.services import invitations


class Command(TagworthCommand):
    help = "Start the web server, the workers and the sweeper. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=supervisor.DEFAULT_PORT, help="default: %(default)s")

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        supervisor.require_free_port(port)
        self.check()
        self.prepare()

        def announce() -> None:
            self.stdout.write(self.welcome(supervisor.site_url(port)))
            self.stdout.flush()

        supervisor.supervise(port, on_ready=announce)

    def prepare(self) -> None:
        """Whatever must be in place before the processes start."""

    def welcome(self, url: str) -> str:
        running = f"Tagworth is running at {url}/ (Ctrl-C stops it)."
        return f"{running}\n{invitations.first_account_notice(url)}".strip()
