"""The peer of `viewer_recall`: prints each viewer's top 20 as JSON. It needs lightfm-next and pandas.

Settings are searched one at a time, on a fifth of the given log; the best then train on all of it.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from lightfm import LightFM

DEPTH = 20
CHECKS, EPOCHS_A_CHECK = 8, 5
START = {"no_components": 64, "learning_rate": 0.05, "alpha": 1e-4, "max_sampled": 30, "tag_weight": 0}
CHOICES = {
    "alpha": (1e-5, 3e-4, 1e-3, 3e-3),
    "learning_rate": (0.01, 0.025),
    "tag_weight": (0.3, 1),
    "no_components": (32, 128),
    "max_sampled": (10, 100),
}

folder, log = map(Path, sys.argv[1:])
videos, tags, records = (
    pd.read_csv(path, dtype=str, keep_default_na=False)
    for path in (folder / "videos.csv", folder / "tags.csv", log)
)
ids = pd.Index(videos.video_id)
viewer, viewers = pd.factorize(records.user_id)
video = ids.get_indexer(records.video_id)
tag, tag_names = pd.factorize(tags.tag)
bag = sp.csr_matrix((np.ones(len(tags)), (ids.get_indexer(tags.video_id), tag)), (len(ids), len(tag_names)))
bag = bag.multiply(1 / np.sqrt(1 + bag.sum(axis=1).A))


def matrix(keep):
    return sp.csr_matrix((np.ones(keep.sum(), "f"), (viewer[keep], video[keep])), (len(viewers), len(ids)))


def tops(watches, checks, alpha, tag_weight, **options):
    """Each viewer's top videos, after every few epochs."""
    features = sp.hstack([sp.eye(len(ids)), tag_weight * bag], "csr", "f") if tag_weight else None
    model = LightFM(loss="warp", item_alpha=alpha, user_alpha=alpha, random_state=0, **options)
    for _ in range(checks):
        model.fit_partial(watches, item_features=features, epochs=EPOCHS_A_CHECK)
        biases, vectors = model.get_item_representations(features)
        scores = model.user_embeddings @ vectors.T + biases
        scores[watches.nonzero()] = -np.inf
        yield np.argpartition(-scores, DEPTH, axis=1)[:, :DEPTH]


def validate(settings):
    """The best recall, and the check at which it came."""
    some, recalls = wanted.any(axis=1), []
    for top in tops(matrix(~validating), CHECKS, **settings):
        recalls.append(
            (np.take_along_axis(wanted, top, 1).sum(axis=1)[some] / wanted.sum(axis=1)[some]).mean()
        )
        if len(recalls) - np.argmax(recalls) > 2:
            break
    print(
        f"LightFM {settings}: {max(recalls):.4f} at {EPOCHS_A_CHECK * (1 + np.argmax(recalls))} epochs",
        file=sys.stderr,
    )
    return max(recalls), 1 + int(np.argmax(recalls))


validating = np.random.default_rng(0).random(len(records)) < 0.2
wanted = matrix(validating).toarray()
settings, result = START, validate(START)
for name, values in CHOICES.items():
    for trial in [{**settings, name: value} for value in values]:
        if (found := validate(trial)) > result:
            settings, result = trial, found
print(f"LightFM chose {settings}", file=sys.stderr)
*_, top = tops(matrix(np.ones(len(records), bool)), result[1], **settings)
json.dump({"LightFM": dict(zip(viewers, ids.to_numpy()[top].tolist(), strict=True))}, sys.stdout)
