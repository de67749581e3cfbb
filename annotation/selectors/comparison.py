"""Strategies against each other, and campaigns side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Avg, F

from annotation.errors import Invalid
from annotation.models.analysis import Replay, RoundAnalysis
from annotation.models.campaigns import Campaign, Member, Role
from annotation.models.jobs import Job
from annotation.models.rounds import Round
from annotation.selectors.rounds import charted_rounds

STRATEGIES = {"mval": "MVAL", "frequency": "Frequency", "uncertainty": "Uncertainty", "random": "Random"}
FEWEST_UNBIASED = 100
MOST_CAMPAIGNS = 6


@dataclass(frozen=True)
class Curve:
    strategy: str
    points: list[dict[str, Any]]
    mean_auc: float
    """Over the whole way from no tags to all: the sooner a strategy gains, the higher."""

    @property
    def label(self) -> str:
        return STRATEGIES[self.strategy]


@dataclass(frozen=True)
class Saving:
    """How much less a strategy spent to reach the AUC that random picks have halfway through."""

    strategy: str
    auc: float
    share: float
    share_low: float
    share_high: float


@dataclass(frozen=True)
class StrategyComparison:
    state: str
    """`none`, `running`, `done` or `failed`."""
    error: str = ""
    played: int = 0
    planned: int = 0
    created_at: datetime | None = None
    cost_aware: bool = False
    tagged_videos: int = 0
    unbiased_videos: int = 0
    noise: float | None = None
    """How far chance alone moves the paired difference of two models in this campaign."""
    curves: Sequence[Curve] = ()
    """Best first."""
    saving: Saving | None = None

    @property
    def too_close(self) -> bool:
        means = [curve.mean_auc for curve in self.curves]
        return bool(means and self.noise and max(means) - min(means) < self.noise)


@dataclass(frozen=True)
class CampaignCurve:
    campaign: Campaign
    rounds: list[Round]


def strategy_comparison(campaign: Campaign) -> StrategyComparison:
    if (stored := Replay.objects.filter(campaign=campaign).defer("pools").first()) is None:
        return StrategyComparison("none")
    played = [curve for curve in stored.curves if curve["points"] is not None]
    job = campaign.jobs.filter(kind="replay").order_by("pk").last()
    live = job is not None and job.state in Job.LIVE
    state = "done" if len(played) == len(stored.curves) else "running" if live else "failed"
    segment = RoundAnalysis.objects.filter(round__evaluation_set=stored.evaluation_set_id)
    # Two strategies' models know different tags, so they are as unlike as one with tags and one without.
    noise = segment.aggregate(half=Avg((F("gain_high") - F("gain_low")) / 2))["half"]
    axis = "cost" if stored.cost_aware else "tagged"

    def curves_on(pool: str) -> list[Curve]:
        measured = (curve for curve in played if all(point["auc"] is not None for point in curve["points"]))
        return [_curve(curve, axis) for curve in measured if curve["pool"] == pool]

    unbiased = curves_on("unbiased") if state == "done" else []
    return StrategyComparison(
        state=state,
        error=job.error if job and state == "failed" else "",
        played=len(played),
        planned=len(stored.curves),
        created_at=stored.created_at,
        cost_aware=stored.cost_aware,
        tagged_videos=stored.tagged_videos,
        unbiased_videos=stored.unbiased_videos,
        noise=noise,
        curves=sorted(curves_on("tagged"), key=lambda curve: -curve.mean_auc),
        saving=_saving(unbiased[0], unbiased[1:], axis, noise) if unbiased and noise is not None else None,
    )


def comparable_campaigns(user: User) -> list[Campaign]:
    members = Member.objects.filter(user=user).select_related("campaign").order_by("campaign__name", "pk")
    return [member.campaign for member in members if member.has_any(Role.ANALYST)]


def side_by_side(campaign: Campaign, comparable: list[Campaign], slugs: Sequence[str]) -> list[CampaignCurve]:
    """This campaign and the named ones, each with the rounds that have a gain over its no-tags line."""
    known = {other.slug: other for other in comparable}
    if unknown := [slug for slug in slugs if slug not in known]:
        raise Invalid(f"You are not an analyst of a campaign “{unknown[0]}”.", field="campaigns")
    chosen = list(dict.fromkeys([campaign, *(known[slug] for slug in slugs)]))
    if len(chosen) > MOST_CAMPAIGNS:
        raise Invalid(f"At most {MOST_CAMPAIGNS} campaigns can be set side by side.", field="campaigns")
    return [
        CampaignCurve(one, [row for row in charted_rounds(one) if None not in (row.auc, row.auc_no_tags)])
        for one in chosen
    ]


def _columns(points: list[dict[str, Any]], axis: str) -> tuple[np.ndarray, np.ndarray]:
    return np.array([point[axis] for point in points], float), np.array([point["auc"] for point in points])


def _curve(stored: dict[str, Any], axis: str) -> Curve:
    spent, auc = _columns(stored["points"], axis)
    return Curve(stored["strategy"], stored["points"], float(np.trapezoid(auc, spent) / spent[-1]))


def _saving(chosen: Curve, randoms: list[Curve], axis: str, noise: float) -> Saving | None:
    """None unless random picks gain more than noise by halfway, and the strategy gets there too."""
    spent, auc = _columns(chosen.points, axis)
    half = spent[-1] / 2
    levels = [float(np.interp(half, *_columns(curve.points, axis))) for curve in randoms]
    level, best = float(np.mean(levels)), np.maximum.accumulate(auc)
    if not auc[0] + noise < level <= best[-1]:
        return None

    def share(goal: float) -> float:
        return float(1 - np.interp(goal, best, spent) / half)

    hardest, easiest = max(*levels, level + noise), min(*levels, level - noise)
    return Saving(chosen.strategy, level, share(level), share(hardest), share(easiest))
