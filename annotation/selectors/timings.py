"""How long tagging takes, against the video's length."""

from dataclasses import dataclass
from decimal import Decimal
from statistics import linear_regression, median

from annotation.models.campaigns import Campaign
from annotation.models.money import MONEY_PLACES, SMALLEST_PRICE

LATEST = 300
FEWEST_TO_FIT = 10
MOST_GROUPS = 6
SMALLEST_GROUP = 5

Point = tuple[float, float]


@dataclass(frozen=True)
class TimeModel:
    seconds_per_video: float
    seconds_per_minute: float

    def seconds(self, length: float) -> float:
        return self.seconds_per_video + self.seconds_per_minute * length / 60

    def costs(self, hourly_rate: Decimal) -> dict[str, Decimal]:
        def pay(seconds: float) -> Decimal:
            return round(hourly_rate * Decimal(seconds) / 3600, MONEY_PLACES)

        per_minute = pay(self.seconds_per_minute)
        per_video = max(pay(self.seconds_per_video), Decimal(0) if per_minute else SMALLEST_PRICE)
        return {"cost_per_video": per_video, "cost_per_minute": per_minute}


def latest_timings(campaign: Campaign) -> list[Point]:
    """(length, time to tag) in seconds, by length. An unknown length counts as the median, as in prices."""
    latest = campaign.annotations.order_by("-pk").values_list("video__duration", "seconds")[:LATEST]
    usual = campaign.median_duration or 0.0
    return sorted((usual if length is None else length, seconds) for length, seconds in latest if seconds)


def fit(timings: list[Point]) -> TimeModel | None:
    """A line through the medians of groups of like length, so that a coffee break does not move it."""
    if len(timings) < FEWEST_TO_FIT:
        return None
    count = min(MOST_GROUPS, len(timings) // SMALLEST_GROUP)
    groups = [timings[len(timings) * n // count : len(timings) * (n + 1) // count] for n in range(count)]
    lengths = [median(length for length, _ in group) for group in groups]
    times = [median(seconds for _, seconds in group) for group in groups]
    slope, start = linear_regression(lengths, times) if len(set(lengths)) > 1 else (0, 0)
    if slope <= 0:
        return TimeModel(median(seconds for _, seconds in timings), 0)
    if start < 0:
        slope, start = linear_regression(lengths, times, proportional=True)
    return TimeModel(start, slope * 60)
