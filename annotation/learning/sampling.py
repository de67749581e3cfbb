from collections.abc import Sequence

import numpy as np

from recommender.sampling import draw_in_proportion


def draw_evaluation_videos(frequencies: Sequence[tuple[int, int]], size: int, seed: int) -> dict[int, float]:
    """From (video, records) pairs, the drawn videos with the weight that undoes the draw."""
    videos, records = np.array(frequencies, dtype=np.int64).T
    drawn, chance = draw_in_proportion(records, size, np.random.default_rng(seed))
    return dict(zip(videos[drawn].tolist(), (1 / chance).tolist(), strict=True))
