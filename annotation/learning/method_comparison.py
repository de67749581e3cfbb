"""Every relevance method, tried on a campaign's own videos."""

from collections.abc import Callable

import numpy as np

from annotation.errors import Conflict
from annotation.learning.serving_inputs import SEED, ServingInputs
from annotation.models.relevance import MethodComparison
from recommender.dataset import Floats, Indices
from recommender.relevance import METHODS, NEEDS_NO_FEATURES
from recommender.relevance.arrays import column_sizes, row_sizes
from recommender.relevance.base import Content, Task
from recommender.relevance.protocol import TEST_SHARE, run_trial

# The paper's methods are slow, and they share a worker with imports.
MOST_VIDEOS = 3_000
MOST_FRAMES = 16
FEWEST_QUERIES = 5


def compare_methods(inputs: ServingInputs, on_method: Callable[[str, int, int], None]) -> MethodComparison:
    task = _sample(inputs)
    hidden = np.random.default_rng(SEED).random(len(task.content)) < TEST_SHARE
    queries = task.queries[hidden[task.queries]]
    if min(len(queries), len(task.hiding(hidden).queries)) < FEWEST_QUERIES:
        raise Conflict(
            "Too few videos have a relevance list to compare methods on. Import lists, or more records.",
            code="too_few_lists",
        )
    names = list(METHODS if task.content.visual.size else NEEDS_NO_FEATURES)
    methods = []
    for done, name in enumerate(names):
        on_method(f"Trying {name}", done, len(names))
        figures = run_trial(name, task, hidden, queries, SEED).figures
        methods.append({"method": name, "figures": list(figures.items())})
    return MethodComparison(
        campaign=inputs.snapshot.campaign,
        videos=len(task.content),
        tagged=int(np.count_nonzero(row_sizes(task.content.tags))),
        queries=len(queries),
        methods=methods,
    )


def _sample(inputs: ServingInputs) -> Task:
    """The videos most often named in lists; of those with features, if any have them."""
    whole, features = inputs.task, inputs.snapshot.features
    usable = np.flatnonzero(whole.known & (inputs.visual.present | (not inputs.visual.present.any())))
    mentions = column_sizes(whole.lists) + row_sizes(whole.lists)
    rows = np.sort(usable[np.argsort(-mentions[usable], kind="stable")[:MOST_VIDEOS]])
    content = Content(
        features.pooled(inputs.snapshot.video_keys[rows]), whole.content.tags[rows], whole.content.words[rows]
    )
    frames = _frames(inputs, rows) if features.has_frames and inputs.visual.present.any() else None
    return Task(content, whole.lists[rows][:, rows], whole.known[rows], whole.watches[:, rows], frames)


def _frames(inputs: ServingInputs, rows: Indices) -> list[Floats]:
    sequences = map(inputs.snapshot.features.frames, inputs.snapshot.video_keys[rows].tolist())
    return [frames[:: -(-len(frames) // MOST_FRAMES)].copy() for frames in sequences]
