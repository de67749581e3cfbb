import pytest

from annotation.models.campaigns import Campaign
from annotation.selectors.results import Results
from annotation.services import campaigns, job_runner, jobs
from tests.support.rounds import add_round, measured_campaign, renew_evaluation

pytestmark = pytest.mark.django_db


def resume(campaign):
    campaigns.set_state(campaign, Campaign.State.OPEN, None)


def states_after(campaign, *skills, **fields):
    states = []
    for skill in skills:
        add_round(campaign, skill, **fields)
        states.append(campaign.state)
    return states


def test_nothing_stops_unless_the_admin_asked():
    assert measured_campaign([2, 2, 2, 2, 2]).state == "open"


def test_reaching_the_target_pauses_once_and_says_why():
    campaign = measured_campaign([0.3], target_auc=0.7)
    assert states_after(campaign, 0.6, 0.9) == ["open", "paused"]
    assert "Round 3 reached the target AUC of 0.7" in campaign.pause_reason
    resume(campaign)
    assert states_after(campaign, 1.0) == ["open"]
    campaigns.configure(campaign, {"target_auc": 0.8})
    assert states_after(campaign, 1.1, 1.4) == ["open", "paused"]


def test_three_flat_rounds_pause_and_resuming_needs_three_more():
    campaign = measured_campaign([0.3, 0.8], stop_when_flat=True)
    assert states_after(campaign, 0.8, 0.8, 0.8) == ["open", "open", "paused"]
    assert "flattened" in campaign.pause_reason
    resume(campaign)
    jobs.enqueue(campaign, "analysis")
    job_runner.work(kind="analysis")
    assert states_after(campaign, 0.8, 0.8, 0.8) == ["open", "open", "paused"]


def test_a_gain_starts_the_count_of_flat_rounds_again():
    campaign = measured_campaign([0.8, 0.8, 0.8], stop_when_flat=True)
    assert states_after(campaign, 1.0, 1.0, 1.0, 1.0) == ["open", "open", "open", "paused"]


def test_retraining_without_new_tags_is_not_a_flat_round():
    campaign = measured_campaign([0.3, 0.8], stop_when_flat=True)
    assert states_after(campaign, 0.8, 0.8, 0.8, batch=0) == ["open"] * 3


def test_rounds_are_not_paired_across_evaluation_sets():
    campaign = measured_campaign([0.8, 0.8, 0.8], stop_when_flat=True)
    renew_evaluation(campaign)
    assert Results(campaign).working.code == "waiting"
    assert add_round(campaign, 0.8).analysis.change is None
    assert campaign.state == "open"


def test_a_change_of_model_is_not_forecast_to_go_on():
    campaign = measured_campaign()
    assert add_round(campaign, 2, model="paper").analysis.change_low > 0
    assert Results(campaign).spend_more.code == "too_early"


def test_the_admins_own_pause_keeps_its_reason():
    campaign = measured_campaign([0.3], target_auc=0.7)
    campaigns.set_state(campaign, Campaign.State.PAUSED, None, "Holidays")
    add_round(campaign, 1.0)
    assert campaign.pause_reason == "Holidays"


def test_the_forecasts_cost_follows_a_change_of_prices():
    campaign = measured_campaign(cost_per_video=2)
    assert Results(campaign).forecast.after(100).cost == 200
    campaign = campaigns.configure(campaign, {"cost_per_video": 3})
    job_runner.work(kind="analysis")
    assert Results(campaign).forecast.after(100).cost == 300
