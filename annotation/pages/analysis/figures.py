"""The analyst's charts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from annotation.learning.statistics import FEWEST_VIDEOS
from annotation.models.analysis import Outlook
from annotation.models.campaigns import Campaign
from annotation.models.rounds import Round
from annotation.pages.charts import Axis, Chart, Series
from annotation.selectors.comparison import STRATEGIES, CampaignCurve, StrategyComparison
from annotation.selectors.results import Results
from annotation.selectors.rounds import changes_between

Position = Callable[[Round], float]

AUC = Axis("AUC", places=3)
QUERIES = Axis("Queries (paid annotations)")
ROUND = Axis("Round")
GAIN = Axis("AUC above the no-tags line", places=3, from_zero=True)
NO_AUC = "The curve starts when the evaluation videos are tagged and a round has run."
NO_ROUNDS = "Shown after the first round."
ZERO = [(0, "")]
FORECAST_STEPS = 12
# A forecast far longer than the curve would squeeze what was measured into a corner.
FORECAST_REACH = 1.5


def auc_per_query(results: Results, rounds: Sequence[Round]) -> Chart:
    chart = _auc_chart("auc-per-query", "AUC per query", QUERIES, results, rounds, _queries)
    note = (
        "AUC is the chance that a video someone watched is ranked above one they did not; 0.5 is a coin toss."
    )
    if rounds and rounds[-1].negatives_drawn:
        note += " This log has only watches, so the unwatched records were drawn at random."
    return replace(chart, note=note, tall=True)


def auc_per_money(results: Results, rounds: Sequence[Round]) -> Chart:
    axis = _money_axis("Spent", results.campaign)
    chart = _auc_chart("auc-per-money", "AUC per unit of money", axis, results, rounds, _spent)
    return replace(chart, series=[replace(series, meaning="") for series in chart.series])


def gain_over_no_tags(rounds: Sequence[Round]) -> Chart:
    series = Series("Added by tags", _points(rounds, _queries, "gain", band=True))
    note = "The distance to the no-tags line, with a paired 90% band."
    return Chart(
        "gain", "What tags have added", QUERIES, GAIN, [series], note, NO_AUC, _marks(rounds, _queries), ZERO
    )


def change_by_round(rounds: Sequence[Round]) -> Chart:
    series = Series("Paired change", _points(rounds, _number, "change", band=True), colour=5)
    axis = Axis("Change in AUC", places=4, from_zero=True)
    note = "A round is flat where its band reaches down to zero."
    empty = f"Shown once two rounds have an AUC, on {FEWEST_VIDEOS} evaluation videos or more."
    return Chart("change", "Change from round to round", ROUND, axis, [series], note, empty, levels=ZERO)


def viewer_auc(rounds: Sequence[Round]) -> Chart:
    series = Series("Per-viewer AUC", _points(rounds, _queries, "viewer_auc"), colour=4)
    note = "The mean of each viewer's own AUC, free of viewer bias."
    return Chart(
        "viewer-auc", "Per-viewer AUC", QUERIES, AUC, [series], note, NO_AUC, _marks(rounds, _queries)
    )


def progress(rounds: Sequence[Any], outlook: Outlook | None) -> list[Chart]:
    covered = [(row.queries, 100 * row.coverage) for row in rounds if row.coverage is not None]
    days, seconds = (outlook.days, outlook.seconds_per_query) if outlook else ([], None)
    return [
        Chart(
            "coverage",
            "Records covered by tagged videos",
            QUERIES,
            Axis("Share of training records (%)", places=1, from_zero=True),
            [Series("Covered", covered)],
            empty=NO_ROUNDS,
        ),
        Chart(
            "throughput",
            "Throughput",
            Axis("Day", names=[day["day"] for day in days]),
            Axis("Queries a day"),
            [Series("Queries", [(row, day["queries"]) for row, day in enumerate(days)], "bars", 2)],
            f"A query takes {seconds:,.0f} seconds on average." if seconds else "",
            NO_ROUNDS,
        ),
        Chart(
            "v2t-error",
            "V2T error",
            ROUND,
            Axis("Error (1 = guessing the mean)", places=3),
            [Series("V2T error", [(row.number, row.v2t_error) for row in rounds], colour=3)],
            "How badly the picture alone predicts a video's tags.",
            "Shown once a round has learned from tags.",
            _marks(rounds, _number),
        ),
        Chart(
            "round-time",
            "Time taken",
            ROUND,
            Axis("Time (seconds)", places=1, from_zero=True),
            [Series("Time", [(row.number, row.seconds) for row in rounds], colour=5)],
            "From the start of a round until its queue was out.",
            NO_ROUNDS,
        ),
    ]


def tag_frequencies(outlook: Outlook | None) -> Chart:
    tags = outlook.top_tags if outlook else []
    series = Series("Videos", [(row, tag["videos"]) for row, tag in enumerate(tags)], "bars")
    note = f"The {len(tags)} most used of {outlook.tags_in_use:,} tags." if outlook and tags else ""
    names = Axis("Tag", names=[tag["tag"] for tag in tags])
    empty = "Shown after the first round with tags."
    return Chart(
        "tag-frequencies", "Tag frequencies", names, Axis("Videos"), [series], note, empty, tall=True
    )


def replayed_strategies(campaign: Campaign, replayed: StrategyComparison) -> Chart:
    along = "cost" if replayed.cost_aware else "tagged"
    colours = dict(zip(STRATEGIES, (1, 2, 3, 0), strict=True))
    series = [
        Series(
            curve.label,
            [(point[along], point["auc"]) for point in curve.points],
            colour=colours[curve.strategy],
        )
        for curve in replayed.curves
    ]
    axis = _money_axis("Cost", campaign) if replayed.cost_aware else Axis("Tagged videos")
    note = (
        "Each starts with no tags and ends with all of them, so the curves differ most in between."
        if series
        else ""
    )
    empty = "Replay the strategies to draw their curves here."
    return Chart("strategies", "Strategies, replayed", axis, AUC, series, note, empty, tall=True)


def campaigns_side_by_side(curves: Sequence[CampaignCurve]) -> Chart:
    series = [
        Series(curve.campaign.name, _points(curve.rounds, _queries, "gain", band=True), colour=colour)
        for colour, curve in enumerate(curves, 1)
    ]
    note = (
        "AUCs of different catalogues do not compare, so each is shown by its gain over its own no-tags line."
    )
    if unmeasured := [curve.campaign.name for curve in curves[1:] if not curve.rounds]:
        note += f" No AUC yet: {', '.join(unmeasured)}."
    return Chart(
        "campaigns", "Campaigns side by side", QUERIES, GAIN, series, note, NO_AUC, levels=ZERO, tall=True
    )


def _auc_chart(
    name: str, title: str, x: Axis, results: Results, rounds: Sequence[Round], at: Position
) -> Chart:
    series = [
        Series(
            "With tags",
            _points(rounds, at, "auc", band=True),
            meaning="The model on the evaluation videos, with a 90% band.",
        ),
        Series(
            "Tags hidden",
            _points(rounds, at, "auc_tags_hidden"),
            colour=2,
            meaning="The same model without those videos' tags, as for most of the catalogue.",
        ),
        Series(
            "No tags",
            _points(rounds, at, "auc_no_tags"),
            "dashed",
            3,
            "Trained on everything but tags. The distance to it is what tags have added.",
        ),
        Series(
            "Viewer bias",
            _points(rounds, at, "auc_viewer_bias"),
            "dotted",
            0,
            "Knows only who watches a lot: the floor.",
        ),
        Series(
            "Forecast",
            _forecast_points(results, at),
            "dashed",
            meaning="Where more tags should take it, with a 90% band for the gain.",
        ),
    ]
    target = results.campaign.target_auc
    levels = [(target, f"Target {target:g}")] if target else []
    return Chart(name, title, x, AUC, series, empty=NO_AUC, marks=_marks(rounds, at), levels=levels)


def _forecast_points(results: Results, at: Position) -> list[tuple[float, ...]]:
    forecast, ahead, campaign = results.forecast, results.next_step, results.campaign
    if forecast is None or ahead is None or not ahead.queries:
        return []
    reach = min(ahead.queries, max(FORECAST_REACH * campaign.queries, campaign.batch_size))
    points: list[tuple[float, ...]] = [(at(forecast.start), forecast.auc, forecast.auc, forecast.auc)]
    for queries in sorted(
        {max(round(reach * step / FORECAST_STEPS), 1) for step in range(1, FORECAST_STEPS + 1)}
    ):
        then = forecast.after(queries)
        x = campaign.queries + queries if at is _queries else float(campaign.spent) + then.cost
        points.append((x, then.auc, forecast.auc + then.gain_low, forecast.auc + then.gain_high))
    return points


def _points(rounds: Sequence[Round], at: Position, name: str, band: bool = False) -> list[list[float | None]]:
    """The line breaks where the evaluation set changes."""
    names = [name, f"{name}_low", f"{name}_high"] if band else [name]
    points: list[list[float | None]] = []
    measured = [row for row in rounds if row.auc is not None]
    for index, row in enumerate(measured):
        if index and row.evaluation_set_id != measured[index - 1].evaluation_set_id:
            points.append([at(row), None])
        points.append([at(row), *(getattr(row, column) for column in names)])
    return points


def _marks(rounds: Sequence[Round], at: Position) -> list[tuple[float, str]]:
    """A change made while there was no AUC goes on the next point that has one."""
    measured = [row for row in rounds if row.auc is not None]
    changes = ((after, changes_between(before, after)) for before, after in pairwise(measured))
    return [(at(after), "; ".join(labels)) for after, labels in changes if labels]


def _money_axis(name: str, campaign: Campaign) -> Axis:
    return Axis(f"{name} ({campaign.currency or 'units of cost'})", places=2)


def _queries(finished: Round) -> float:
    return finished.queries


def _spent(finished: Round) -> float:
    return float(finished.spent)


def _number(finished: Round) -> float:
    return finished.number
