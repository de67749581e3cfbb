"""precision@5 of the suggested tags on the test videos, with 900 videos tagged. Means over splits.

The suggester and its views are those of a campaign. A campaign tags the most recorded videos first, which
are no fair sample of the rest, so the figure is given for that order and for a random one.
"""

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks import learning_curves as shared
from recommender.suggestions import Looks, Suggester

TAGGED = 900
DEPTH = 5


def tagged_videos(roles, worth):
    initial, pool = (np.flatnonzero(roles == role) for role in ("initial", "pool"))
    return np.concatenate([initial, pool[np.argsort(-worth[pool], kind="stable")]])[:TAGGED]


def precisions(looks, tags, tagged, test):
    """From everything that an annotator sees, from the picture alone, and of the most used tags."""
    models = [
        Suggester.fit(looks[tagged], tags[tagged]),
        Suggester.fit(looks[tagged], tags[tagged], caption_weights=(0.0,)),
    ]
    offers = [*(model.suggest(looks[test], DEPTH) for model in models), models[0].most_used(DEPTH)[None]]
    truth = tags[test].toarray()
    return [np.take_along_axis(truth, offered, axis=1).mean() for offered in offers]


def main():
    args = shared.parser_for(__doc__, splits=[0, 1, 2, 3, 4], with_peer=False).parse_args()
    corpus, roles = shared.load(args.folder, args.splits)
    catalogue, seconds = corpus.catalogue, shared.read(args.folder).durations
    looks = Looks.of(catalogue.visual, catalogue.captions, catalogue.caption_words, seconds)
    tags = csr_array(MultiLabelBinarizer(sparse_output=True).fit_transform(corpus.tags), dtype=np.float32)
    orders = {
        "most recorded first": catalogue.frequency,
        "at random": np.random.default_rng(0).random(catalogue.video_count),
    }
    shared.print_header("tagged videos", "suggestions", "from the picture alone", "five most used tags")
    for name, worth in orders.items():
        figures = [
            precisions(looks, tags, tagged_videos(role, worth), np.flatnonzero(role == "test"))
            for role in roles.values()
        ]
        shared.print_row(name, *np.mean(figures, axis=0))


if __name__ == "__main__":
    main()
