"""What the benchmarks of recommendation quality share: our learning curves, and the peer's."""

import argparse
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import django
import numpy as np

from recommender.dataset import no_columns
from recommender.round import Method
from recommender.simulation import Plan, play, seed_of_run

BATCH = 100
TAGGED = (400, 900)


def parser_for(description, splits, with_peer=True):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="in the folder format, with splits.csv")
    if with_peer:
        parser.add_argument("--peer", type=Path, required=True, help="the path of lightfm_peer.py")
        parser.add_argument("--peer-python", default=sys.executable, help="an interpreter that has LightFM")
    parser.add_argument("--splits", type=int, nargs="+", default=splits)
    return parser


def read(path):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from annotation.tables.folder import read_folder

    return read_folder(path)


def load(path, splits=(), **settings):
    """The corpus as `simulate` builds it, and each video's role in each split."""
    folder = read(path)
    from annotation.learning.simulation import Settings, corpus_of

    return corpus_of(folder, Settings(**settings)), {split: folder.split(split) for split in splits}


def runs(corpus, roles, model="default", strategy="mval", rounds=8, costs=None, per_cost=False):
    """Each split's experiment and its steps. Seeds are those of `simulate`."""
    for split, role in roles.items():
        seed = seed_of_run(0, split, 0)
        experiment = corpus.experiment(role, seed, costs)
        yield experiment, play(experiment, Plan(Method(model, strategy), rounds, BATCH, per_cost, seed=seed))


def curves(corpus, roles, **plan):
    """AUC and cost, each as splits x rounds."""
    points = [[(step.quality.auc, step.cost) for step in steps] for _, steps in runs(corpus, roles, **plan)]
    return np.moveaxis(np.array(points), 2, 0)


def at_tagged(aucs):
    """The mean AUC at each of `TAGGED`, for curves that start from one batch."""
    return [aucs[:, count // BATCH - 1].mean() for count in TAGGED]


def peer(args, folder):
    command = [args.peer_python, args.peer, folder, "--splits", *args.splits, "--tagged", *TAGGED]
    lines = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
    return [float(line.split()[1]) for line in lines.splitlines()]


def changed(corpus, **views):
    return replace(corpus, catalogue=replace(corpus.catalogue, **views))


def without_titles(corpus):
    catalogue = corpus.catalogue
    return changed(
        corpus, captions=catalogue.captions[:, :0], caption_words=no_columns(catalogue.video_count)
    )


def without_visual(corpus):
    catalogue = corpus.catalogue
    return changed(corpus, visual=catalogue.visual[:, :0], has_visual=np.zeros(catalogue.video_count, bool))


def print_row(name, *figures):
    cells = [figure if isinstance(figure, str) else f"{figure:.4f}" for figure in figures]
    print("| " + " | ".join([name, *cells]) + " |", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print("|---" * len(names) + "|")
