from argparse import ArgumentParser
from io import StringIO
from typing import Any

from django.conf import settings
from django.core.management import CommandError, call_command

from annotation.demo import campaign as demo
from annotation.management.commands import serve
from annotation.management.progress import progress_bar

MIN_CLIPS = 30


class Command(serve.Command):
    help = "Start Tagworth with a generated campaign to try. Running it again resumes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--clips", type=int, default=demo.CLIPS, help="How many clips a new demo has.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["clips"] < MIN_CLIPS:
            raise CommandError(f"--clips: the demo needs {MIN_CLIPS} or more.")
        self.clips = options["clips"]
        super().handle(*args, **options)

    def prepare(self) -> None:
        campaign = demo.find_or_create(self.clips)
        if demo.is_played(campaign):
            return
        from annotation.demo import catalogue

        demo.release_jobs(campaign)
        folder, clips = settings.DATA_DIR / "demo", campaign.video_count or self.clips
        self.say(f"Making the demo, once. 1 of 3: drawing {clips} clips.")
        with progress_bar() as show:
            tags = catalogue.generate(
                folder, clips, on_progress=lambda done, total: show("Clips", done / total)
            )
        self.say("2 of 3: importing and encoding them.")
        call_command("import_data", demo.SLUG, str(folder), stdout=StringIO())
        self.say("3 of 3: playing the first rounds.")
        with progress_bar() as show:
            demo.play(campaign, tags, lambda done, total: show("Rounds", done / total))

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()

    def welcome(self, url: str) -> str:
        sign_ins = (
            f"  {role:<10} {name:<15} {demo.password_of(name)}" for name, role in demo.SIGN_INS.items()
        )
        heading = f"  {'Role':<10} {'Name':<15} Password"
        return "\n".join([f"\nThe demo is running at {url}/ (Ctrl-C stops it).\n", heading, *sign_ins, ""])
