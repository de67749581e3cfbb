"""The paper's multi-view classification variant: no viewers, and one class label for each example."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from recommender.dataset import Floats, Indices, Mask
from recommender.models.networks import make_optimiser, perceptron
from recommender.models.paper_options import Training
from recommender.selection import rank

METHODS = {
    # name: (labels teach the mapping, criterion)
    "random": (True, "random"),
    "v2t-star-uncertainty": (False, "uncertainty"),
    "mval-uncertainty": (True, "uncertainty"),
    "v2t-star-inconsistency": (False, "inconsistency"),
    "mval-inconsistency": (True, "inconsistency"),
}
MAPPING_LAYERS = (64, 32)
CLASSIFIER_LAYERS = (48, 32)
BATCHES = 10
EPOCHS = 20
WEIGHT_DECAY = 0.1


@dataclass(frozen=True)
class Examples:
    visual: Floats
    text: Floats
    label: NDArray[np.int64]
    classes: NDArray[Any]
    """The file's own label for each number in `label`."""
    test: Mask | None

    @classmethod
    def read(cls, path: Path) -> Self:
        """An .npz with `visual`, `text`, `label` and, if it has a split of its own, `test`."""
        if not zipfile.is_zipfile(path):
            raise ValueError(f"{path} is not an .npz file.")
        with np.load(path) as stored:
            arrays = {name: stored[name] for name in ("visual", "text", "label", "test") if name in stored}
        for name, dimensions in (("label", 1), ("visual", 2), ("text", 2), ("test", 1)):
            if name not in arrays:
                if name == "test":
                    continue
                raise ValueError(f"{path} has no array {name!r}. It needs visual, text and label.")
            array = arrays[name]
            if array.ndim != dimensions or len(array) != len(arrays["label"]) or not array.size:
                raise ValueError(f"{path}: {name!r} has shape {array.shape}; it needs a row for each label.")
            if name != "label" and (array.dtype.kind not in "biuf" or not np.isfinite(array).all()):
                raise ValueError(f"{path}: {name!r} holds a value that is not a finite number.")
        test = arrays["test"].astype(bool) if "test" in arrays else None
        if test is not None and (test.all() or not test.any()):
            raise ValueError(f"{path}: 'test' must mark some of the examples, and not all.")
        classes, label = np.unique(arrays["label"], return_inverse=True)
        return cls(
            arrays["visual"].astype(np.float32), arrays["text"].astype(np.float32), label, classes, test
        )


@dataclass(frozen=True)
class ClassificationStep:
    round: int
    tagged: int
    picks: Indices
    accuracy: float
    predictions: Indices


def play_classification(
    examples: Examples,
    roles: NDArray[np.str_],
    method: str,
    training: Training,
    rounds: int,
    batch: int,
    seed: int,
) -> Iterator[ClassificationStep]:
    """Each round trains from scratch and is judged on the test examples, with their true text."""
    labels_teach_mapping, criterion = METHODS[method]
    test, known, pool = (np.flatnonzero(roles == role) for role in ("test", "initial", "pool"))
    visual = _standardised(examples.visual, np.flatnonzero(roles != "test"))
    label = torch.from_numpy(examples.label)
    picks: Indices = known[:0]
    for number in range(rounds + 1):
        rng = np.random.default_rng([seed, number])
        text = _standardised(examples.text, known)
        mapping = perceptron((visual.shape[1], *MAPPING_LAYERS, text.shape[1]), rng)
        classifier = perceptron((text.shape[1], *CLASSIFIER_LAYERS, int(label.max()) + 1), rng)
        target = torch.nn.functional.one_hot(label).float()
        optimiser = make_optimiser([*mapping.parameters(), *classifier.parameters()], training, WEIGHT_DECAY)
        for _ in range(training.epochs or EPOCHS):
            splits = (np.array_split(rng.permutation(group), BATCHES) for group in (known, pool))
            for with_text, without in zip(*splits, strict=True):
                rows, count = np.concatenate([with_text, without]), len(with_text)
                mapped = mapping(visual[rows])
                guessed = mapped[count:] if labels_teach_mapping else mapped[count:].detach()
                chances = classifier(torch.cat([text[with_text], guessed])).softmax(dim=1)
                reconstruction = (mapped[:count] - text[with_text]).square().sum()
                classification = (chances - target[rows]).square().sum()
                optimiser.zero_grad()
                ((reconstruction + training.trade_off * classification) / max(len(rows), 1)).backward()
                optimiser.step()

        with torch.no_grad():
            predictions = classifier(text[test]).argmax(dim=1).numpy()
            chances = classifier(mapping(visual)).softmax(dim=1).numpy()
        accuracy = float(np.mean(predictions == examples.label[test]))
        yield ClassificationStep(number, len(known), picks, accuracy, predictions)

        picks = rank(criterion_scores(criterion, chances, examples.label, rng), pool, rng)[:batch]
        if not len(picks):
            return
        known, pool = np.concatenate([known, picks]), np.setdiff1d(pool, picks)


def criterion_scores(criterion: str, chances: Floats, label: Indices, rng: np.random.Generator) -> Floats:
    confidence = chances.max(axis=1)
    if criterion == "uncertainty":
        return -confidence
    if criterion == "inconsistency":
        return np.where(chances.argmax(axis=1) == label, -confidence, confidence)
    return rng.random(len(chances), np.float32)


def _standardised(view: Floats, by_rows: Indices) -> Tensor:
    if not len(by_rows):
        return torch.from_numpy(view)
    spread = view[by_rows].std(axis=0)
    return torch.from_numpy((view - view[by_rows].mean(axis=0)) / np.where(spread > 0, spread, 1))
