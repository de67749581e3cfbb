"""Recommendation quality for each tag paid for: the default model beside LightFM, by strategy, view and cost.

Each run starts from the split's 100 initial videos and buys batches of 100. Figures are means over splits.
"""

import numpy as np

from benchmarks import learning_curves as shared
from benchmarks.learning_curves import BATCH, TAGGED, at_tagged, curves, print_header, print_row

TARGET_ROUND = 4
COST_AWARE_ROUNDS = 10


def area(aucs):
    """The area under each split's curve, as the mean AUC between its ends."""
    return np.trapezoid(aucs, axis=1) / (aucs.shape[1] - 1)


def compare_strategies(corpus, roles, lengths):
    """Returns plain mval's curves."""
    print_header("strategy", *(f"AUC at {count}" for count in TAGGED), "area", "mval's lead, by split")
    best, costs = curves(corpus, roles, costs=lengths)
    print_row("mval", *at_tagged(best), area(best).mean(), "")
    for strategy in ("frequency", "random"):
        aucs, _ = curves(corpus, roles, strategy=strategy)
        leads = " ".join(f"{lead:+.4f}" for lead in area(best) - area(aucs))
        print_row(strategy, *at_tagged(aucs), area(aucs).mean(), leads)
    return best, costs


def compare_costs(corpus, roles, lengths, plain_aucs, plain_costs):
    target, price = plain_aucs[:, TARGET_ROUND].mean(), plain_costs[:, TARGET_ROUND].mean()
    print_header("ranking", "tagged", "AUC", "seconds of video", "share of the cost")
    print_row("mval", str(BATCH * (TARGET_ROUND + 1)), target, f"{price:,.0f}", "100%")
    aucs, costs = curves(corpus, roles, rounds=COST_AWARE_ROUNDS, costs=lengths, per_cost=True).mean(axis=1)
    reached = np.flatnonzero(aucs >= target)
    last = reached[0] if len(reached) else len(aucs) - 1
    name = "mval / cost" if len(reached) else "mval / cost (did not reach it)"
    print_row(name, str(BATCH * (last + 1)), aucs[last], f"{costs[last]:,.0f}", f"{costs[last] / price:.0%}")


def main():
    args = shared.parser_for(__doc__, splits=[0, 1, 2, 3, 4]).parse_args()
    corpus, roles = shared.load(args.folder, args.splits)
    lengths = np.exp(np.random.default_rng(0).uniform(np.log(10), np.log(1000), corpus.catalogue.video_count))
    aucs, costs = compare_strategies(corpus, roles, lengths)
    compare_costs(corpus, roles, lengths, aucs, costs)

    print_header("model", *(f"AUC at {count}" for count in TAGGED))
    print_row("default", *at_tagged(aucs))
    for name, reduced in {
        "without titles": shared.without_titles(corpus),
        "without the visual view": shared.without_visual(corpus),
        "tags alone": shared.without_titles(shared.without_visual(corpus)),
    }.items():
        print_row(f"default, {name}", *at_tagged(curves(reduced, roles)[0]))
    print_row("LightFM, tags alone", *shared.peer(args, args.folder))
    print_row("paper, AdamW", *at_tagged(curves(corpus, roles, model="paper")[0]))


if __name__ == "__main__":
    main()
