import pytest

from annotation.models.analysis import Replay
from annotation.models.catalogue import Video
from annotation.services import campaigns, claims, job_runner, members
from tests.support.factories import make_campaign, make_member, tag_next
from tests.support.rounds import RISING, measured_campaign

pytestmark = pytest.mark.django_db


@pytest.fixture
def ask(api):
    """ask(campaign, path, **query) is what an analyst of that campaign gets."""

    def get(campaign, path, **query):
        response = api(make_member(campaign, "analyst")).get(
            f"/api/v1/campaigns/{campaign.slug}/{path}/", query
        )
        assert response.status_code == 200, response.content
        return response.json()

    return get


def tagged_campaign(queries, **settings):
    """Played through real claims and rounds: 6 evaluation videos, then batches of 6."""
    campaign = make_campaign(range(40, 10, -1), evaluation_size=6, batch_size=6, **settings)
    annotator = make_member(campaign)
    for number in range(queries):
        tag_next(annotator, "film", f"kind {number % 2}")
        job_runner.work(kind="round")
    campaign.refresh_from_db()
    return campaign


def test_real_rounds_are_listed_with_their_statistics_and_picks(ask):
    campaign = tagged_campaign(12, cost_per_video="0.5")
    listed = ask(campaign, "rounds")
    first, second = listed["results"]
    assert listed["next"] is None
    assert [(row["number"], row["queries"], float(row["spent"])) for row in (first, second)] == [
        (1, 6, 3),
        (2, 12, 6),
    ]
    assert second["auc_low"] <= second["auc"] <= second["auc_high"]
    assert first["change"] is None
    assert second["change"] == pytest.approx(second["auc"] - first["auc"])
    training = campaign.videos.filter(held_out=False)
    covered = sum(video.frequency for video in training if video.state == "tagged")
    assert (first["coverage"], second["coverage"]) == (
        0,
        covered / sum(video.frequency for video in training),
    )
    assert ask(campaign, "rounds/2") == second

    picks = ask(campaign, "rounds/1/picks")["results"]
    assert [pick["reason"] for pick in picks] == ["evaluation"] * 6 + ["strategy"] * 6
    assert picks[0]["tags"] == ["film", "kind 0"]
    outlook = ask(campaign, "results")["outlook"]
    assert outlook["top_tags"][0] == {"tag": "film", "videos": 12}
    assert sum(day["queries"] for day in outlook["days"]) == 12


def test_results_say_how_many_evaluation_videos_are_missing(ask):
    results = ask(tagged_campaign(2), "results")
    assert results["evaluation"] == {"videos": 6, "missing": 4}
    assert "4 of 6 are missing" in results["working"]["detail"]
    assert results["round"] is None


def test_results_say_when_only_a_held_video_is_missing(ask):
    campaign = tagged_campaign(5)
    assert ask(campaign, "results")["working"]["detail"].endswith("1 of 6 is missing.")
    claims.claim_next(make_member(campaign))
    assert "in an annotator's hands" in ask(campaign, "results")["working"]["detail"]


@pytest.mark.parametrize(
    ("skills", "working", "spend_more"),
    [
        (RISING, "yes", "yes"),
        (RISING[:3], "yes", "too_early"),
        ((0.3, 0.9, 0.9, 0.9, 0.9), "yes", "no"),
        ((0.3, 0.3), "unclear", "too_early"),
        ((0.3, 0.1), "no", "too_early"),
    ],
)
def test_the_answers_follow_the_curve(ask, skills, working, spend_more):
    results = ask(measured_campaign(skills), "results")
    assert (results["working"]["code"], results["spend_more"]["code"]) == (working, spend_more)


def test_the_forecast_says_when_the_points_are_too_few(ask):
    forecast = ask(measured_campaign(RISING[:3]), "forecast")
    assert (forecast["available"], forecast["next_queries"]) == (False, None)
    assert "so far: 3" in forecast["detail"]


def test_more_rounds_are_not_asked_for_when_the_evaluation_videos_are_too_few(ask, monkeypatch):
    monkeypatch.setattr("tests.support.rounds.VIDEOS", 1)
    forecast = ask(measured_campaign(RISING[:1]), "forecast")
    assert "more evaluation videos" in forecast["detail"]


def test_the_forecast_keeps_to_the_tighter_budget_and_to_the_videos_left(ask):
    campaign = measured_campaign(cost_per_video=2, max_queries=300, max_spend=240)
    forecast = ask(campaign, "forecast", queries=10_000)
    assert (forecast["rest_of_budget"]["queries"], forecast["rest_of_budget"]["cost"]) == (70, 140)
    assert forecast["next_queries"]["queries"] == 400


def test_a_targets_cost_is_what_the_forecast_needs_to_get_there(ask):
    campaign = measured_campaign()
    ahead = ask(campaign, "forecast", queries=40)["next_queries"]
    target = ask(campaign, "forecast", target=ahead["auc"])["target"]
    assert target["expected"]["queries"] == pytest.approx(40, abs=1)
    assert target["at_best"]["queries"] < 40 < target["at_worst"]["queries"]
    assert ask(campaign, "forecast", target=0.999)["target"]["expected"] is None
    assert ask(campaign, "forecast", target=0.55)["target"]["reached"]


@pytest.mark.parametrize("query", ["queries=0", "queries=many", "target=2", "target=nan"])
def test_a_senseless_question_to_the_forecast_names_its_field(api, query):
    campaign = make_campaign()
    response = api(make_member(campaign, "analyst")).get(
        f"/api/v1/campaigns/{campaign.slug}/forecast/?{query}"
    )
    assert response.status_code == 400
    assert list(response.json()["fields"]) == [query.split("=")[0]]


def test_a_replay_orders_the_strategies_and_states_no_saving_on_chosen_videos(api, ask):
    campaign = tagged_campaign(18)
    client, url = api(make_member(campaign, "analyst")), f"/api/v1/campaigns/{campaign.slug}/replay/"
    assert [client.post(url).json()["state"] for _ in range(2)] == ["running"] * 2
    job_runner.work(kind="replay")
    replay = ask(campaign, "replay")
    assert (replay["state"], replay["tagged_videos"], replay["unbiased_videos"]) == ("done", 12, 0)
    assert {curve["strategy"] for curve in replay["curves"]} == {"mval", "frequency", "uncertainty", "random"}
    assert {curve["points"][-1]["tagged"] for curve in replay["curves"]} == {12}
    means = [curve["mean_auc"] for curve in replay["curves"]]
    assert means == sorted(means, reverse=True)
    assert replay["saving"] is None


def test_a_replay_too_early_is_refused_with_the_reason(api):
    campaign = make_campaign()
    response = api(make_member(campaign, "analyst")).post(f"/api/v1/campaigns/{campaign.slug}/replay/")
    assert (response.status_code, response.json()["code"]) == (409, "no_evaluation")


def test_a_saving_is_measured_on_videos_that_no_strategy_chose(api, ask):
    campaign = measured_campaign(RISING[:2], videos=130)
    annotator = make_member(campaign)
    chosen = tag_next(annotator).video_id
    campaigns.configure(campaign, {"random_share": 1})
    drawn = tag_next(annotator).video_id
    campaign.videos.update(state=Video.State.TAGGED)
    api(make_member(campaign, "analyst")).post(f"/api/v1/campaigns/{campaign.slug}/replay/")
    stored = Replay.objects.get()
    assert drawn in stored.pools["unbiased"] and chosen not in stored.pools["unbiased"]

    for curve in stored.curves:
        fast = (curve["pool"], curve["strategy"]) == ("unbiased", "mval")
        aucs = (0.5, 0.7, 0.8, 0.85, 0.9) if fast else (0.5, 0.6, 0.7, 0.8, 0.9)
        curve["points"] = [{"tagged": row, "cost": 10 * row, "auc": auc} for row, auc in enumerate(aucs)]
    stored.save()
    saving = ask(campaign, "replay")["saving"]
    assert (saving["auc"], saving["share"]) == pytest.approx((0.7, 0.5))
    assert 0 < saving["share_low"] < 0.5 < saving["share_high"]


def test_campaigns_are_compared_only_where_one_is_an_analyst(api):
    ours, theirs = measured_campaign(RISING[:2], videos=5), measured_campaign(RISING[:3], videos=5)
    analyst = make_member(ours, "analyst")
    client, url = api(analyst), f"/api/v1/campaigns/{ours.slug}/comparison/?campaigns={theirs.slug}"
    members.add_roles(theirs, analyst.user, ["annotator"])
    assert client.get(url).status_code == 400
    members.add_roles(theirs, analyst.user, ["analyst"])
    curves = client.get(url).json()["results"]
    assert [(curve["slug"], len(curve["rounds"])) for curve in curves] == [(ours.slug, 2), (theirs.slug, 3)]
    last = curves[1]["rounds"][-1]
    assert last["gain"] == pytest.approx(last["auc"] - last["auc_no_tags"])
