"""Questions to the stored forecast: what would more queries bring, and what would a target cost?"""

from dataclasses import dataclass

import numpy as np

from annotation.models.analysis import Outlook
from annotation.models.campaigns import Campaign

MOST_QUERIES = 100_000_000


@dataclass(frozen=True)
class Prospect:
    """Further queries from now. Gains are over the latest round, within a 90% interval."""

    queries: int
    cost: float
    gain: float
    gain_low: float
    gain_high: float
    auc: float


@dataclass(frozen=True)
class TargetCost:
    """Each is None if that side of the forecast stays below the target with every video tagged."""

    auc: float
    reached: bool
    at_best: Prospect | None
    expected: Prospect | None
    at_worst: Prospect | None


class Forecast:
    def __init__(self, campaign: Campaign, outlook: Outlook) -> None:
        assert outlook.round.auc is not None
        self.campaign, self.start, self.auc = campaign, outlook.round, outlook.round.auc
        self._queries, self._cost, self._low, self._expected, self._high = np.array(outlook.forecast).T
        # Queries paid since that round are on their way into the model, and cost nothing more.
        self._paid = max(campaign.queries - self.start.queries, 0)
        self.queries_left = max(round(self._queries[-1]) - self._paid, 0)

    def after(self, queries: int) -> Prospect:
        """No further than the last video."""
        queries = min(queries, self.queries_left)
        gain, low, high = (self._at(queries, line) for line in (self._expected, self._low, self._high))
        cost = self._at(queries, self._cost) - self._at(0, self._cost)
        return Prospect(queries, round(cost, 2), gain, low, high, self.auc + gain)

    def rest_of_budget(self) -> Prospect | None:
        """None if the campaign has no cap."""
        campaign, limits = self.campaign, []
        if campaign.max_queries is not None:
            limits.append(campaign.max_queries - campaign.queries)
        if campaign.max_spend is not None:
            money = float(campaign.max_spend - campaign.spent) + self._at(0, self._cost)
            limits.append(int(np.interp(money, self._cost, self._queries) + 1e-6) - self._paid)
        return self.after(max(min(limits), 0)) if limits else None

    def cost_of(self, target: float) -> TargetCost:
        ways = (self._reaching(target - self.auc, line) for line in (self._high, self._expected, self._low))
        return TargetCost(target, self.auc >= target, *ways)

    def _at(self, queries: int, line: np.ndarray) -> float:
        return float(np.interp(self._paid + queries, self._queries, line))

    def _reaching(self, gain: float, line: np.ndarray) -> Prospect | None:
        if not (enough := line >= gain).any():
            return None
        row = int(enough.argmax())
        rows = slice(max(row - 1, 0), row + 1)
        return self.after(max(int(np.ceil(np.interp(gain, line[rows], self._queries[rows]))) - self._paid, 0))
