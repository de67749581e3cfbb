"""The default model and strategy, with unchanged settings, beside LightFM on harder and on other data.

The first cases are made from FOLDER. Both learners get the same records, tags and splits.
"""

import csv
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import learning_curves as shared
from benchmarks.learning_curves import TAGGED, at_tagged, changed, curves
from recommender.dataset import Records
from recommender.negatives import draw_negatives
from recommender.simulation import Corpus, draw_roles
from tests.support.synthetic import Shape, generate, write_folder, write_table

LIKED_RATING = 4


def sparse_log(corpus, rng):
    """5-15 watches a viewer, and as many unwatched records drawn by popularity."""
    log = corpus.catalogue.records
    watches = log.select(rng.permutation(np.flatnonzero(log.watched)))
    watches = watches.select(np.argsort(watches.viewer, kind="stable"))
    place = np.arange(len(watches)) - np.searchsorted(watches.viewer, watches.viewer)
    watches = watches.select(place < rng.integers(5, 16, corpus.catalogue.viewer_count)[watches.viewer])
    return changed(corpus, records=watches + draw_negatives(watches, 0))


def rare_watches(corpus, rng):
    log = corpus.catalogue.records
    keep = 0.02 / 0.98 * (~log.watched).sum() / log.watched.sum()
    return changed(corpus, records=log.select(~log.watched | (rng.random(len(log)) < keep)))


def few_tags(corpus, rng):
    common = dict(Counter(tag for tags in corpus.tags for tag in tags).most_common(40))
    return replace(corpus, tags=[[tag for tag in tags if tag in common] for tags in corpus.tags])


def noise_as_visual(corpus, rng):
    return changed(corpus, visual=rng.standard_normal(corpus.catalogue.visual.shape, np.float32))


CASES = {
    "5-15 watches a viewer": sparse_log,
    "impressions, 2% watched": rare_watches,
    "40 distinct tags": few_tags,
    "noise as the visual view": noise_as_visual,
}


def generated(scratch):
    write_folder(generate(Shape(videos=4000, viewers=1500, records=60_000, visual_width=128)), scratch)
    return shared.load(scratch, text_encoder="hashed")[0]


def movielens(folder):
    """ml-latest-small as published: liked against disliked, from titles, genres and its users' tags."""

    def rows(name):
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    films, ratings = rows("movies"), rows("ratings")
    row_of = {film["movieId"]: row for row, film in enumerate(films)}
    tags = [set(film["genres"].lower().split("|")) for film in films]
    for tagging in rows("tags"):
        tags[row_of[tagging["movieId"]]].add(tagging["tag"].lower())
    viewers, viewer = np.unique([rating["userId"] for rating in ratings], return_inverse=True)
    video = np.array([row_of[rating["movieId"]] for rating in ratings])
    return Corpus.from_columns(
        log=Records(viewer, video, np.array([float(rating["rating"]) >= LIKED_RATING for rating in ratings])),
        tags=[sorted(names) for names in tags],
        profiles=[{}] * len(viewers),
        features=np.zeros((len(films), 0), np.float32),
        has_features=np.zeros(len(films), bool),
        captions=[film["title"] for film in films],
    )


def compare(name, corpus, args, roles=None):
    count, log = corpus.catalogue.video_count, corpus.catalogue.records
    roles = roles or {split: draw_roles(count, np.random.default_rng(split)) for split in args.splits}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_table(
            folder / "records.csv", user_id=log.viewer, video_id=log.video, watched=log.watched.astype(int)
        )
        videos, tags = zip(
            *((video, tag) for video, tags in enumerate(corpus.tags) for tag in tags), strict=True
        )
        write_table(folder / "tags.csv", video_id=videos, tag=tags)
        write_table(folder / "splits.csv", video_id=range(count), **{f"split{k}": roles[k] for k in roles})
        theirs = shared.peer(args, folder)
    ours, untitled = (at_tagged(curves(given, roles)[0]) for given in (corpus, shared.without_titles(corpus)))
    shared.print_row(name, *np.column_stack([ours, untitled, theirs]).ravel())


def main():
    parser = shared.parser_for(__doc__, splits=[0, 1, 2])
    parser.add_argument("--movielens", type=Path, help="the folder of ml-latest-small")
    args = parser.parse_args()
    corpus, roles = shared.load(args.folder, args.splits)
    learners = ("default", "without titles", "LightFM")
    shared.print_header("data", *(f"{learner} at {count}" for count in TAGGED for learner in learners))
    for name, change in CASES.items():
        compare(name, change(corpus, np.random.default_rng(0)), args, roles)
    with TemporaryDirectory() as scratch:
        compare("generated, planted tastes", generated(Path(scratch)), args)
    if args.movielens:
        compare("MovieLens ratings, no visual view", movielens(args.movielens), args)


if __name__ == "__main__":
    main()
