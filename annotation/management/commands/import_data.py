from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from annotation.errors import Invalid
from annotation.learning.choices import CHOICES
from annotation.management.base import TagworthCommand
from annotation.management.progress import progress_bar
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.selectors import media as media_selectors
from annotation.services import media
from annotation.services.imports import importing, sources
from annotation.tables.columns import ALIASES, FIELDS
from annotation.tables.options import EVERY_FILE, TAG_MODES, UNKNOWN_VIDEO_MODES, Options

MAX_LISTED_FILES = 50
HOW_TO_MAP = (
    "No viewing records were read. If a skipped table is the watch log, name its columns:\n"
    '  --column "user_id=NAME" --column "video_id=NAME", and --column "watched=NAME" if it has one'
)


def _column(text: str) -> tuple[str, str, str]:
    target, _, column = text.partition("=")
    file, _, field = target.rpartition(":")
    if field not in (*ALIASES, "ignore") or not column:
        raise ArgumentTypeError(
            f"write it as FIELD=NAME, where FIELD is ignore or one of {', '.join(ALIASES)}"
        )
    return file or EVERY_FILE, column, "" if field == "ignore" else field


def _kind(text: str) -> tuple[str, str]:
    file, _, kind = text.rpartition("=")
    if not file or kind not in (*FIELDS, "skip"):
        raise ArgumentTypeError(f"write it as FILE=KIND, where KIND is skip or one of {', '.join(FIELDS)}")
    return file, kind


class Command(TagworthCommand):
    help = "Import tables, features, videos or folders of them into a campaign, which is made if it is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("campaign")
        add("paths", nargs="+", metavar="PATH", help="A file, a folder, or s3://BUCKET/PREFIX.")
        add("--dry-run", action="store_true", help="Show what would be added, changed and refused.")
        add("--background", action="store_true", help="Leave the video files to the workers.")
        add("--visual-encoder", choices=CHOICES["visual_encoder"])
        add("--text-encoder", choices=CHOICES["text_encoder"])
        add(
            "--tags",
            choices=TAG_MODES,
            default=Options.tags,
            help="Tags take a video out of the queue (the default), are only offered, or are left out.",
        )
        add(
            "--threshold",
            type=float,
            metavar="X",
            help="The least rating, or seconds watched, that is a watch.",
        )
        add(
            "--unknown-videos",
            choices=UNKNOWN_VIDEO_MODES,
            default=Options.unknown_videos,
            help="What to do with rows about a video that is not in the catalogue (default: refuse).",
        )
        add(
            "--column",
            type=_column,
            action="append",
            default=[],
            metavar="[FILE:]FIELD=NAME",
            help="Take the column NAME as FIELD, such as video_id=sku; ignore=NAME leaves it out.",
        )
        add(
            "--kind",
            type=_kind,
            action="append",
            default=[],
            metavar="FILE=KIND",
            help="Say what a table holds.",
        )
        add(
            "--decimal",
            choices=[".", ","],
            metavar=".|,",
            help="The decimal mark, where a file leaves it open.",
        )
        add("--encoding", help="The encoding of text files, such as cp1252 (default: detected).")
        add(
            "--replace-features", action="store_true", help="Discard the campaign's features for those given."
        )

    def handle(self, *args: Any, **given: Any) -> None:
        columns: dict[str, dict[str, str]] = {}
        for file, column, field in given["column"]:
            columns.setdefault(file, {})[column] = field
        plain = ("tags", "threshold", "unknown_videos", "replace_features", "decimal", "encoding")
        options = Options(columns=columns, kinds=dict(given["kind"]), **{name: given[name] for name in plain})
        with progress_bar() as progress:
            campaign, report = importing.import_into(
                given["campaign"],
                sources.from_paths(given["paths"]),
                options,
                settings={name: given[name] for name in ("visual_encoder", "text_encoder") if given[name]},
                dry_run=given["dry_run"],
                progress=progress,
            )
        self._show(report)
        if campaign is None or given["dry_run"]:
            self.stdout.write(f"Dry run: nothing was changed. {report.to_tag:,} videos would remain to tag.")
            if report.problems:
                raise Invalid("\n".join(["The import would be refused:", *report.problems]))
            return
        self._process_media(campaign, given["background"])
        left = importing.left_to_tag(campaign)
        self.stdout.write(
            f"{left:,} of the {campaign.video_count:,} videos of “{campaign.slug}” remain to tag."
        )
        if report.changes.tags and options.tags == "complete" and not left:
            self.stdout.write("To have them tagged all the same, import again with --tags hints.")

    def _show(self, report: importing.Report) -> None:
        for file in (file for file in report.files if file.kind):
            details = [f"{column} as {field}" for column, field in file.fields.items() if column != field]
            details += [f"read as {file.encoding}"] if file.encoding else []
            details += [file.note] if file.note else []
            counted = f"{file.rows:,}" if file.kind == "media" else f"{file.kind}, {file.rows:,} rows"
            self.stdout.write(f"{file.name}: {counted}" + (f" ({'; '.join(details)})" if details else ""))
        skipped = [file for file in report.files if not file.kind and file.readable]
        for file in skipped[:MAX_LISTED_FILES]:
            self.stdout.write(f"Skipped {file.name}: {file.note}")
        if len(skipped) > MAX_LISTED_FILES:
            self.stdout.write(f"Skipped {len(skipped) - MAX_LISTED_FILES:,} more files.")
        if not any(file.kind == "records" for file in report.files) and any(file.header for file in skipped):
            self.stdout.write(HOW_TO_MAP)
        if report.unknown_rows:
            self.stdout.write(f"Skipped {report.unknown_rows:,} rows about unknown videos.")
        self.stdout.write(f"\n{'':<9}{'added':>11}{'changed':>11}{'unchanged':>11}")
        for name, tally in vars(report.changes).items():
            self.stdout.write(f"{name:<9}{tally.added:>11,}{tally.changed:>11,}{tally.unchanged:>11,}")
        self.stdout.write("")

    def _process_media(self, campaign: Campaign, background: bool) -> None:
        if not campaign.videos.exclude(media_state=Video.MediaState.NONE).exists():
            return
        if background:
            media.start(campaign)
            self.stdout.write("The workers of `serve` will prepare the video files.")
            return
        try:
            with progress_bar() as progress:
                media.process_all(campaign, lambda step, done, total: progress(step, done / max(total, 1)))
        finally:
            for video in media_selectors.failures(campaign):
                self.stdout.write(f"Kept out of the queue: {video.file_name}: {video.media_error}")
