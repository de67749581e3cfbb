from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.errors import Invalid
from annotation.learning.relevance_trials import METHODS, VIEWS
from annotation.management.base import TagworthCommand, at_least
from annotation.services.relevance_trials import Figures, run_trials, score_file

NAME_WIDTH = max(map(len, METHODS))


class Command(TagworthCommand):
    help = "Rank similar videos for videos that nobody has watched, and print hit@k and recall@k."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        several: dict[str, Any] = {"nargs": "+", "action": "extend"}
        add("source", nargs="?", type=Path, metavar="FOLDER", help="the folder format, or the challenge's")
        add("--split", metavar="K", help="a number, or the challenge's val or test; default: 0", **several)
        add("--method", choices=[*METHODS, "all"], help="default: default", **several)
        add(
            "--views",
            choices=VIEWS,
            default="all",
            help="visual; with tags; or all, titles too (the default)",
        )
        add("--no-records", action="store_true", help="learn from the lists alone, without the watches")
        add("--features", type=Path, metavar="FILE", help="in place of the folder's features.npz")
        add("--seed", type=at_least(0), default=0, metavar="N")
        add("--out", type=Path, metavar="FILE", help="the top 300 for each test video, in CBVRP format")
        add("--score", nargs=2, type=Path, metavar=("PREDICTIONS", "RELEVANCE"), help="only score a file")

    def handle(self, source: Path | None, score: list[Path] | None, **options: Any) -> None:
        if score and not source:
            return self.score(*score)
        if score or not source:
            raise Invalid("Give either a folder, or --score PREDICTIONS RELEVANCE.")
        methods = options["method"] or ["default"]
        trials = run_trials(
            source,
            list(dict.fromkeys(options["split"] or ["0"])),
            list(METHODS if "all" in methods else dict.fromkeys(methods)),
            with_records=not options["no_records"],
            **{name: options[name] for name in ("views", "features", "seed", "out")},
        )
        for number, (method, figures) in enumerate(trials):
            self.show(method, figures, heading=not number)
        if options["out"]:
            self.stdout.write(f"Wrote {options['out']}.")
        return None

    def score(self, predictions: Path, relevance: Path) -> None:
        figures, lists, unanswered = score_file(predictions, relevance)
        self.show("predictions", figures, heading=True)
        self.stdout.write(
            f"Over {lists:,} lists" + (f"; {unanswered:,} had no prediction." if unanswered else ".")
        )

    def show(self, name: str, figures: Figures, *, heading: bool) -> None:
        if heading and figures:
            self.stdout.write(f"{'method':{NAME_WIDTH}}" + "".join(f"{label:>12}" for label in figures))
        values = "".join(f"{value:12.6f}" for value in figures.values())
        self.stdout.write(f"{name:{NAME_WIDTH}}{values or '  not scored: no test video has a list'}")
        self.stdout.flush()
