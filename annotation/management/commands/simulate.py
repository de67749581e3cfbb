from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from statistics import fmean
from typing import Any

from annotation.errors import Invalid
from annotation.learning.choices import CHOICES, check_paper_options
from annotation.learning.simulation import Progress, Row, Settings
from annotation.management.base import TagworthCommand, at_least
from annotation.services.simulation import simulate

PAPER_OPTIONS = ("trade_off", "optimiser", "learning_rate", "epochs")


class Command(TagworthCommand):
    help = "Play rounds against tags that are already known, and write the learning curves."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        several: dict[str, Any] = {"nargs": "+", "action": "extend"}
        add("source", type=Path, metavar="FOLDER", help="a folder with tags, or an .npz for classification")
        add("--out", type=Path, default=Path("simulation"), metavar="DIR", help="default: simulation")
        add("--split", dest="splits", type=at_least(0), metavar="K", help="default: 0", **several)
        add("--model", dest="models", choices=CHOICES["model"], help="default: default", **several)
        add("--strategy", dest="strategies", choices=CHOICES["strategy"], help="default: mval", **several)
        add("--cost", choices=["uniform", "duration", "listed"], help="1 each, seconds, or the cost column")
        add("--ranking", dest="rankings", choices=["per-cost", "plain"], help="default: per-cost", **several)
        add("--rounds", type=at_least(0), metavar="N", help="batches after the initial tags; default: 8")
        add("--batch", type=at_least(1), metavar="N", help="default: 100, or 20 for classification")
        add("--initial", type=at_least(0), metavar="N", help="draw this many initial videos")
        add("--budget", type=at_least(0, float), metavar="X", help="stop at this cost")
        add("--repeats", type=at_least(1), metavar="N", help="runs of each split, with other seeds")
        add("--seed", type=at_least(0), metavar="N")
        add("--features", type=Path, metavar="FILE", help="in place of the folder's features.npz")
        add("--text-encoder", choices=CHOICES["text_encoder"], help="default: minilm")
        add("--without", choices=["visual", "captions", "profiles"], help="views to leave out", **several)
        add("--method", dest="methods", metavar="M", help="for classification; default: all five", **several)
        paper = parser.add_argument_group("the paper's models and classification").add_argument
        paper("--lambda", dest="trade_off", type=float, metavar="X", help="default: 1")
        paper("--optimiser", metavar="adamw|sgd", help="default: adamw")
        paper("--learning-rate", type=float, metavar="X")
        paper("--epochs", type=int, metavar="N")

    def handle(self, source: Path, out: Path, features: Path | None, **options: Any) -> None:
        given: dict[str, Any] = {
            name: list(dict.fromkeys(value)) if isinstance(value, list) else value
            for name, value in options.items()
            if value is not None
        }
        paper_options = {name: given[name] for name in PAPER_OPTIONS if name in given}
        check_paper_options(paper_options)
        chosen = {field.name: given[field.name] for field in fields(Settings) if field.name in given}
        settings = Settings(**chosen, paper_options=paper_options)
        if source.is_dir() and (settings.methods or (paper_options and set(settings.models) == {"default"})):
            raise Invalid(
                "--method is for an .npz file; choose --strategy for a folder."
                if settings.methods
                else "The options of training are for --model paper and its baselines."
            )
        if source.is_file() and given.keys() & {
            "models",
            "strategies",
            "cost",
            "rankings",
            "budget",
            "without",
        }:
            raise Invalid(
                "A file is a classification task, which has no models, strategies or costs: use --method."
            )

        self.told_of_negatives = False
        lines = simulate(source, settings, out, features, self.show)
        self.stdout.write("\nMean of the runs, in the last round and over all rounds:")
        for name, points in lines.items():
            last = max(point["round"] for point in points)
            final = [point for point in points if point["round"] == last]
            self.stdout.write(f"  {name}: {mean_quality(final)}, {mean_quality(points)}")
        self.stdout.write(f"Wrote curve.csv, picks.csv, predictions.csv and curve.png to {out}.")

    def show(self, progress: Progress) -> None:
        run, point = progress.run, progress.point
        if run.get("negatives") == "drawn" and not self.told_of_negatives:
            self.told_of_negatives = True
            self.stdout.write("The log holds only watches, so unwatched records are drawn by popularity.")
        self.stdout.write(
            f"split {run['split']} repeat {run['repeat']} {progress.line}: round {point['round']}, "
            f"{point['tagged']} tagged, {'AUC' if 'auc' in point else 'accuracy'} {mean_quality([point])}"
        )
        self.stdout.flush()


def mean_quality(points: list[Row]) -> str:
    known = [value for point in points if (value := point.get("auc", point.get("accuracy"))) is not None]
    return f"{fmean(known):.4f}" if known else "undefined (the test records are all of one kind)"
