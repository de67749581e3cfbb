import numpy as np
from numpy.typing import NDArray


def draw_in_proportion(
    sizes: NDArray[np.integer], count: int, rng: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Exactly `count` distinct rows, and each one's chance of having been drawn.

    Systematic sampling makes those chances exact, which drawing one by one does not.
    """
    chance = np.ones(len(sizes))
    certain = np.zeros(len(sizes), dtype=bool)
    while not certain.all():
        chance[~certain] = (count - certain.sum()) * sizes[~certain] / sizes[~certain].sum()
        if not (capped := ~certain & (chance >= 1)).any():
            break
        certain |= capped
        chance[certain] = 1
    order = rng.permutation(np.flatnonzero(~certain))
    points = rng.random() + np.arange(count - certain.sum())
    picked = order[np.searchsorted(np.cumsum(chance[order])[:-1], points, side="right")]
    drawn = np.concatenate([np.flatnonzero(certain), picked])
    return drawn, chance[drawn]
