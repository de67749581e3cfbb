"""Is it working, and should we spend more? The answers, in words that pages and the API share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from annotation.learning.statistics import FEWEST_POINTS, FLAT_ROUNDS
from annotation.models.analysis import Outlook
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.models.money import format_money
from annotation.selectors.forecast import Forecast, Prospect
from annotation.selectors.rounds import finished_rounds

# With no budget left to ask about, the forecast looks this far ahead.
BATCHES_AHEAD = 5
SMALLEST_GAIN = 0.001


@dataclass(frozen=True)
class Answer:
    code: str
    headline: str
    detail: str


class Results:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.outlook = Outlook.objects.filter(campaign=campaign).select_related("round").first()

    @cached_property
    def measured(self) -> Any:
        """The last round whose statistics are in, unless the evaluation set has been renewed since."""
        if not self.outlook or self.outlook.round.evaluation_set_id != self.campaign.evaluation_set_id:
            return None
        if self.outlook.round.auc is None:
            return None
        return finished_rounds(self.campaign).get(pk=self.outlook.round_id)

    @cached_property
    def evaluation(self) -> dict[str, int]:
        if (drawn := self.campaign.evaluation_set) is None:
            return {"videos": 0, "missing": 0}
        return {"videos": drawn.videos.count(), "missing": 0 if drawn.frozen_at else drawn.missing().count()}

    @cached_property
    def forecast(self) -> Forecast | None:
        usable = self.outlook and self.outlook.forecast and self.measured
        return Forecast(self.campaign, self.outlook) if usable and self.outlook else None

    @cached_property
    def next_step(self) -> Prospect | None:
        """The rest of the budget, or some batches where there is none."""
        if self.forecast is None:
            return None
        rest = self.forecast.rest_of_budget()
        return (
            rest if rest and rest.queries else self.forecast.after(BATCHES_AHEAD * self.campaign.batch_size)
        )

    @cached_property
    def working(self) -> Answer:
        if (last := self.measured) is None:
            return Answer("waiting", "Not measured yet", self._what_is_missing())
        if last.gain_low is None:
            detail = (
                f"AUC is {last.auc:.3f}, but there are too few evaluation videos to say how sure that is."
            )
            return Answer("too_early", "Too few videos to tell", detail)
        if not last.tagged:
            detail = f"AUC starts at {last.auc:.3f}. The first batch of tags will show what they add."
            return Answer("too_early", "Too early to tell", detail)
        detail = (
            f"AUC is {last.auc:.3f} with tags and {last.auc_no_tags:.3f} without: {last.gain:+z.3f} "
            f"(likely {last.gain_low:+z.3f} to {last.gain_high:+z.3f}), "
            f"for {self._price(last.queries, last.spent)}."
        )
        if last.gain_low > 0 and last.gain >= SMALLEST_GAIN:
            return Answer("yes", "Yes, tags improve the recommendations", detail)
        if last.gain_high < 0 and last.gain <= -SMALLEST_GAIN:
            return Answer("no", "No, the model does better without the tags", detail)
        return Answer("unclear", "No clear gain from tags so far", detail)

    @cached_property
    def spend_more(self) -> Answer:
        outlook, last, target = self.outlook, self.measured, self.campaign.target_auc
        if last and target is not None and last.auc >= target:
            return Answer(
                "no", "No, the target is reached", f"AUC is {last.auc:.3f}; the target was {target:g}."
            )
        if outlook and last and not (self.forecast.queries_left if self.forecast else outlook.videos_left):
            return Answer("no", "There is nothing left to tag", "More money helps only with more videos.")
        if last and last.auc_low is None:
            detail = "A forecast needs more evaluation videos. An admin can renew the set with a larger size."
            return Answer("too_early", "Too few videos to tell", detail)
        if outlook is None or (ahead := self.next_step) is None:
            points = outlook.points if outlook and last else 0
            detail = (
                f"A forecast needs {FEWEST_POINTS} measured rounds, each with more tags; so far: {points}."
            )
            return Answer("too_early", "Too few rounds to tell", detail)
        detail = (
            f"{self._name_next_step(ahead)} should bring {ahead.gain:+z.3f} AUC "
            f"(likely {ahead.gain_low:+z.3f} to {ahead.gain_high:+z.3f})."
        )
        if outlook.plateaued:
            flat = f"The last {FLAT_ROUNDS} rounds brought no clear gain."
            return Answer("no", "Probably not, gains have flattened", f"{flat} {detail}")
        if ahead.gain_low > 0 and ahead.gain >= SMALLEST_GAIN:
            return Answer("yes", "Yes, more tags should still help", detail)
        if ahead.gain_high < SMALLEST_GAIN:
            return Answer("no", "Probably not, little is left to gain", detail)
        return Answer("unclear", "Perhaps, but the gain is uncertain", detail)

    def ask(self, queries: int | None = None, target: float | None = None) -> dict[str, Any]:
        """The forecast. Unless they are given, it is for one batch and for the campaign's own target."""
        forecast, target = self.forecast, target or self.campaign.target_auc
        return {
            "available": forecast is not None,
            "detail": self.spend_more.detail,
            "next_queries": forecast and forecast.after(queries or self.campaign.batch_size),
            "rest_of_budget": forecast and forecast.rest_of_budget(),
            "every_video": forecast and forecast.after(forecast.queries_left),
            "target": forecast.cost_of(target) if forecast and target else None,
        }

    def _name_next_step(self, ahead: Prospect) -> str:
        assert self.forecast is not None
        price, rest = self._price(ahead.queries, ahead.cost), self.forecast.rest_of_budget()
        if rest and not rest.queries:
            return f"The budget is spent. A top-up of {price}"
        if ahead.queries == self.forecast.queries_left:
            return f"Tagging every video that is left, {price},"
        return f"The rest of the budget, {price}," if rest else f"The next {price}"

    def _price(self, queries: int, amount: Any) -> str:
        money = format_money(round(amount, 2), self.campaign.currency)
        costing = f"({money})" if self.campaign.currency else f"(cost {money})"
        return f"{queries:,} {'query' if queries == 1 else 'queries'} {costing}"

    def _who_holds_them(self) -> str:
        """A closed tab keeps its videos for a while, and so holds up the first point."""
        drawn = self.campaign.evaluation_set
        if drawn is None or drawn.missing().exclude(video__state=Video.State.CLAIMED).exists():
            return ""
        return (
            " Each is in an annotator's hands. If they have left, it returns to the queue within "
            f"{self.campaign.claim_minutes} min, or when an admin releases it under Overview."
        )

    def _what_is_missing(self) -> str:
        campaign, videos, missing = self.campaign, self.evaluation["videos"], self.evaluation["missing"]
        if not campaign.record_count:
            return "The campaign has no records of who watched what. An admin can import them."
        if missing:
            count = f"{missing:,} of {videos:,} {'is' if missing == 1 else 'are'} missing"
            return f"AUC is shown once the evaluation videos are tagged: {count}.{self._who_holds_them()}"
        if not videos and (campaign.queries or campaign.evaluation_size == 0):
            return "No videos are held out to measure AUC on. An admin can set an evaluation size."
        if not videos:
            return (
                "Tagging has not begun. The evaluation videos are drawn at the first claim, and tagged first."
            )
        if self.outlook and self.outlook.round.predictions_file and self.outlook.round.auc is None:
            return "The evaluation videos lack watched or unwatched records. An admin can renew the set."
        return "The evaluation videos are tagged. The next round measures the first AUC."
