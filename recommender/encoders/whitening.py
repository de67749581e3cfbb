"""The paper's PCA with whitening of frames. Being linear, it gives the same before or after mean pooling."""

import numpy as np
from scipy.linalg import eigh

from recommender.dataset import Floats
from recommender.reduction import Reduction

WHITENED_ENCODERS = {"inception"}
WIDTH = 1024
FRAMES_FOR_EACH_COLUMN = 8
"""With as many columns as frames, whitening would make all frames equally far apart."""


def fit_whitening(frames: Floats) -> Reduction:
    columns = frames.shape[1]
    width = min(WIDTH, columns, max(1, len(frames) // FRAMES_FOR_EACH_COLUMN))
    mean = frames.mean(axis=0)
    centred = frames - mean
    variance, axes = eigh(centred.T @ centred / len(frames), subset_by_index=(columns - width, columns - 1))
    # The floor keeps directions that hold only rounding from being blown up.
    projection = axes / np.sqrt(np.maximum(variance, 1e-6 * variance[-1] + 1e-12))
    return Reduction(mean, np.ascontiguousarray(projection[:, ::-1], dtype=np.float32))
