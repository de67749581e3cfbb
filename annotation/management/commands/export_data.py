from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.errors import Invalid
from annotation.management.base import TagworthCommand
from annotation.selectors.campaigns import campaign_named
from annotation.selectors.exports import EXPORTS
from annotation.services import exporting
from annotation.tables.writers import FORMATS


class Command(TagworthCommand):
    help = "Write a campaign as a folder that imports again, or write some of its tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign")
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "--table", choices=EXPORTS, action="append", help="Write this table and no folder."
        )
        parser.add_argument(
            "--format", choices=[*FORMATS, exporting.LABEL_STUDIO], help="For --table (default: csv)."
        )
        parser.add_argument(
            "--link-media",
            action="store_true",
            help="Point to video files on this machine instead of copying them.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        campaign, folder, form = campaign_named(options["campaign"]), options["folder"], options["format"]
        tables = options["table"] or (["annotations"] if form == exporting.LABEL_STUDIO else [])
        if tables:
            written = exporting.export_tables(campaign, folder, tables, form or "csv")
        elif form in (None, "csv"):
            written = exporting.export_folder(campaign, folder, copy_media=not options["link_media"])
        else:
            raise Invalid(f"The folder format is CSV. Say which tables to write as {form}, with --table.")
        self.stdout.write(f"Wrote {', '.join(written)} in {folder}")
