from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from rich.console import Console

from annotation.management.base import TagworthCommand
from annotation.models.campaigns import Campaign
from annotation.services.backup.restoring import restore


class Command(TagworthCommand):
    help = "Fill an empty installation from a backup, on either database and either file store."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with Console(stderr=True).status("Starting") as status:
            restore(file, status.update)
        self.stdout.write(f"Restored: {', '.join(map(str, Campaign.objects.all())) or 'no campaigns'}.")
