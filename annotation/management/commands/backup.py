from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from rich.console import Console

from annotation.management.base import TagworthCommand
from annotation.services.backup.writing import back_up


class Command(TagworthCommand):
    help = "Write the database and the stored files to one zip file. Safe while Tagworth runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with Console(stderr=True).status("Starting") as status:
            outside = back_up(file, status.update)
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 2**20:,.1f} MB).")
        if outside:
            self.stdout.write(
                f"{outside:,} videos were imported where they lie; back those originals up too."
            )
