from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.errors import Invalid
from annotation.management.base import TagworthCommand, at_least
from annotation.selectors.campaigns import campaign_named
from annotation.selectors.recommendation_files import FILE_FORMATS, KINDS, bulk_file
from annotation.selectors.recommendations import USUAL_LIMIT
from annotation.services.serving import train_first_model


class Command(TagworthCommand):
    help = "Write the recommendations for every viewer, or the answers for every video, to a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign")
        parser.add_argument("file", type=Path, help=f"ending in .{', .'.join(FILE_FORMATS)}")
        parser.add_argument("--kind", choices=KINDS, default="recommendations", help="default: %(default)s")
        parser.add_argument(
            "--limit", type=at_least(1), default=USUAL_LIMIT, help="default: %(default)s each"
        )

    def handle(self, campaign: str, file: Path, kind: str, limit: int, **options: Any) -> None:
        if (extension := file.suffix[1:].lower()) not in FILE_FORMATS:
            raise Invalid(f"The file's name must end in .{', .'.join(FILE_FORMATS)}.")
        found = campaign_named(campaign)
        train_first_model(found)
        content = bulk_file(found, kind, extension, limit)
        draft = file.with_name(f".{file.name}.part")
        try:
            with draft.open("wb") as written:
                written.writelines(content)
            draft.replace(file)
        except OSError as error:
            raise Invalid(f"{file} cannot be written: {error.strerror}.") from error
        finally:
            draft.unlink(missing_ok=True)
        self.stdout.write(f"Wrote {file}.")
