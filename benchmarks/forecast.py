"""Back-test the forecast: from a curve's first rounds, how well does it foresee the gain to round eight?

Each split is simulated once. The forecast sees only evaluation videos, drawn from the split's test videos
in proportion to their records and weighted, as a campaign draws them.
"""

import numpy as np

from benchmarks import learning_curves as shared
from recommender.bootstrap import estimate_auc
from recommender.forecast import Point, forecast
from recommender.metrics import auc
from recommender.sampling import draw_in_proportion

# The last round that the forecast sees, and the round that it forecasts. Round 0 has the initial tags.
HORIZONS = {"rounds 0-4 to round 8": (4, 8), "the first four points to the eighth": (3, 7)}


def measured_curve(records, steps, size, rng):
    """What a campaign's chart would show. `steps` has each round's tagged videos and predictions."""
    videos, frequency = np.unique(records.video, return_counts=True)
    drawn, chance = draw_in_proportion(frequency, min(size, len(videos)), rng)
    weight = np.zeros(videos.max() + 1)
    weight[videos[drawn]] = 1 / chance
    kept = weight[records.video] > 0
    video, watched = records.video[kept], records.watched[kept]
    return [
        Point(tagged, estimate_auc(video, watched, scores[kept], weight[video])) for tagged, scores in steps
    ]


def back_test(records, steps, points, seen, last):
    """Low, expected and high gain; then the true gain on the evaluation videos, and on all test videos."""
    gains = forecast(points[: seen + 1], np.array([0, points[last].tagged - points[seen].tagged]))
    on_all = auc(records.watched, steps[last][1]) - auc(records.watched, steps[seen][1])
    return (
        gains.low[1],
        gains.expected[1],
        gains.high[1],
        points[last].auc.value - points[seen].auc.value,
        on_all,
    )


def summary(rows):
    low, expected, high, *truths = np.array(rows).T
    for name, truth in zip(("the evaluation videos", "all test videos"), truths, strict=True):
        error, no_change = np.abs(expected - truth).mean(), np.abs(truth).mean()
        inside = ((low <= truth) & (truth <= high)).sum()
        print(
            f"  against the gain on {name}: error {error:.4f}, no change {no_change:.4f}, "
            f"ratio {error / no_change:.2f}; inside the band {inside} of {len(truth)}"
        )


def report(runs, size, draws):
    curves = {
        (split, draw): measured_curve(*run, size, np.random.default_rng([split, draw]))
        for split, run in runs.items()
        for draw in range(draws)
    }
    for name, horizon in HORIZONS.items():
        rows = {key: back_test(*runs[key[0]], points, *horizon) for key, points in curves.items()}
        print(f"\nFrom {name}\n  split     low  expected    high    true  on all test videos")
        for split in runs:
            print(f"  {split:5}  " + "   ".join(f"{value:+.4f}" for value in rows[split, 0]))
        summary([rows[split, 0] for split in runs])
        if draws > 1:
            print(f"  With {draws} draws of the evaluation videos for each split:")
            summary(list(rows.values()))


def main():
    parser = shared.parser_for(__doc__, splits=[0, 1, 2, 3, 4], with_peer=False)
    parser.add_argument("--evaluation-size", type=int, default=200)
    parser.add_argument(
        "--draws", type=int, default=10, help="of the evaluation videos; the first is the result"
    )
    args = parser.parse_args()
    corpus, roles = shared.load(args.folder, args.splits)
    runs = {
        split: (experiment.holdout.records, [(step.tagged, step.predictions) for step in steps])
        for split, (experiment, steps) in zip(roles, shared.runs(corpus, roles), strict=True)
    }
    report(runs, args.evaluation_size, args.draws)


if __name__ == "__main__":
    main()
