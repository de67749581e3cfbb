"""hit@k and recall@k, as the CBVRP challenge defines them."""

from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np

HIT_AT = (5, 10, 20, 30)
RECALL_AT = (50, 100, 200, 300)


def recall(relevant: Collection[Hashable], predicted: Sequence[Hashable], k: int) -> float:
    wanted = set(relevant)
    return len(wanted.intersection(predicted[:k])) / len(wanted)


def score(pairs: Iterable[tuple[Collection[Hashable], Sequence[Hashable]]]) -> dict[str, float]:
    """The paper's eight figures, over pairs of a relevance list and a prediction. Empty lists are skipped."""
    figures = [
        [recall(relevant, predicted, k) > 0 for k in HIT_AT]
        + [recall(relevant, predicted, k) for k in RECALL_AT]
        for relevant, predicted in pairs
        if len(relevant)
    ]
    names = [f"hit@{k}" for k in HIT_AT] + [f"recall@{k}" for k in RECALL_AT]
    return dict(zip(names, np.mean(figures, axis=0).tolist(), strict=True)) if figures else {}
