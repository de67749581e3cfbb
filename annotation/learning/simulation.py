"""Runs of a simulation, as rows for its tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from annotation.errors import Invalid
from annotation.models.tags import tag_key
from recommender import fields
from recommender.dataset import Records
from recommender.encoders.text import DEFAULT_TEXT_ENCODER
from recommender.encoders.weights import WeightsUnavailable
from recommender.models.paper_options import Training
from recommender.round import Diverged, Method
from recommender.simulation import Corpus, Plan, draw_roles, play, seed_of_run

Row = dict[str, Any]


@dataclass(frozen=True)
class Settings:
    """Each combination of the sequences is one run. An empty sequence means the usual choice."""

    splits: Sequence[int] = (0,)
    models: Sequence[str] = ("default",)
    strategies: Sequence[str] = ("mval",)
    rankings: Sequence[str] = ("per-cost",)
    methods: Sequence[str] = ()
    repeats: int = 1
    seed: int = 0
    rounds: int = 8
    batch: int | None = None
    initial: int | None = None
    cost: str = "uniform"
    budget: float = math.inf
    text_encoder: str = DEFAULT_TEXT_ENCODER
    without: Sequence[str] = ()
    paper_options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Progress:
    """One finished round of one run."""

    line: str
    """Runs that differ only in split and repeat share a line of the plot."""
    run: Row
    point: Row
    picks: Mapping[str, Sequence[Any]]
    predictions: Mapping[str, Sequence[Any]]


def recommendation_runs(folder: Any, settings: Settings) -> Iterator[Progress]:
    """`folder` is what `annotation.tables.folder.read_folder` returns."""
    try:
        yield from _recommendation_runs(folder, settings)
    except (WeightsUnavailable, Diverged) as error:
        raise Invalid(str(error)) from error


def _recommendation_runs(folder: Any, settings: Settings) -> Iterator[Progress]:
    splits = {split: _roles(folder, split, settings) for split in settings.splits}
    costs, corpus = _costs(folder, settings.cost), corpus_of(folder, settings)
    video_ids, viewer_ids = np.array(folder.video_ids, object), np.array(folder.viewer_ids, object)
    for split, repeat in product(splits, range(settings.repeats)):
        seed = seed_of_run(settings.seed, split, repeat)
        experiment = corpus.experiment(splits[split], seed, costs)
        test = experiment.holdout.records
        pairs = {"user_id": viewer_ids[test.viewer].tolist(), "video_id": video_ids[test.video].tolist()}
        for model, strategy, ranking in product(settings.models, settings.strategies, settings.rankings):
            method = Method(model, strategy, {} if model == "default" else settings.paper_options)
            per_cost = ranking == "per-cost"
            line = f"{model}, {strategy}" + (" / cost" if per_cost and settings.cost != "uniform" else "")
            run = {"split": split, "repeat": repeat, "model": model, "strategy": strategy, "ranking": ranking}
            plan = Plan(method, settings.rounds, settings.batch or 100, per_cost, settings.budget, seed)
            for step in play(experiment, plan):
                point: Row = {"round": step.round, "tagged": step.tagged, "cost": round(step.cost, 6)}
                point |= asdict(step.quality) | {"v2t_error": step.outcome.assessment.v2t_error}
                picks = {"round": [step.round] * len(step.picks), "video_id": video_ids[step.picks].tolist()}
                run["negatives"] = "drawn" if experiment.data.negatives_drawn else "logged"
                yield Progress(line, run, point, picks, pairs | {"score": step.predictions.tolist()})


def classification_runs(path: Path, settings: Settings) -> Iterator[Progress]:
    from recommender.simulation.classification import METHODS, Examples, play_classification

    if unknown := sorted(set(settings.methods) - METHODS.keys()):
        raise Invalid(f"There is no method “{unknown[0]}”. Choose from {', '.join(METHODS)}.")
    try:
        examples = Examples.read(path)
    except (ValueError, OSError) as error:
        raise Invalid(str(error)) from error
    training = Training.from_options(settings.paper_options)
    for split, repeat in product(settings.splits, range(settings.repeats)):
        seed = seed_of_run(settings.seed, split, repeat)
        roles = draw_roles(len(examples.label), np.random.default_rng(seed), settings.initial, examples.test)
        test = np.flatnonzero(roles == "test").tolist()
        for method in settings.methods or METHODS:
            run = {"split": split, "repeat": repeat, "method": method}
            batch = settings.batch or 20
            for step in play_classification(examples, roles, method, training, settings.rounds, batch, seed):
                point = {"round": step.round, "tagged": step.tagged, "accuracy": step.accuracy}
                picks = {"round": [step.round] * len(step.picks), "example": step.picks.tolist()}
                labels = examples.classes[step.predictions].tolist()
                yield Progress(method, run, point, picks, {"example": test, "label": labels})


def plot(lines: Mapping[str, Sequence[Row]], cost: str, path: Path) -> None:
    from recommender.simulation.plot import plot_curves

    if "accuracy" in next(iter(lines.values()))[0]:
        plot_curves(lines, "accuracy", {"accuracy": "Test accuracy", "tagged": "Examples with text"}, path)
        return
    unit = {"uniform": "queries", "duration": "seconds of video", "listed": "as listed"}[cost]
    axes = {"auc": "AUC on the test videos' records", "tagged": "Videos tagged", "cost": f"Cost ({unit})"}
    plot_curves(lines, "auc", axes, path)


def corpus_of(folder: Any, settings: Settings) -> Corpus:
    if not len(folder.records.watched):
        raise Invalid(f"{folder.path} has no records, so there is nothing to learn or to test on.")
    if not any(folder.tags):
        raise Invalid(f"{folder.path} has no tags. A simulation needs them, in place of annotators.")
    captions = [fields.caption(*texts) for texts in zip(folder.titles, folder.descriptions, strict=True)]
    return Corpus.from_columns(
        log=Records(*folder.records),
        tags=[sorted({tag_key(tag) for tag in tags} - {""}) for tags in folder.tags],
        profiles=[{}] * len(folder.profiles) if "profiles" in settings.without else folder.profiles,
        features=folder.features,
        has_features=folder.has_features & ("visual" not in settings.without),
        captions=[""] * len(captions) if "captions" in settings.without else captions,
        encoder=settings.text_encoder,
    )


def _roles(folder: Any, split: int, settings: Settings) -> np.ndarray:
    given = folder.split(split) if folder.splits else None
    if given is not None and settings.initial is None:
        return given
    rng = np.random.default_rng([settings.seed, split])
    return draw_roles(
        len(folder.video_ids), rng, settings.initial, None if given is None else given == "test"
    )


def _costs(folder: Any, basis: str) -> np.ndarray:
    if basis == "uniform":
        return np.ones(len(folder.video_ids))
    column, values = ("duration", folder.durations) if basis == "duration" else ("cost", folder.costs)
    if not (known := values > 0).any():
        raise Invalid(f"--cost {basis} needs a “{column}” column in the videos table of {folder.path}.")
    return np.where(known, values, np.median(values[known]))
