import csv
import io
import subprocess
import sys
from collections import Counter

import pytest
from django.core.management import call_command

from annotation import storage
from annotation.learning import serving_cache
from annotation.models.catalogue import Record
from annotation.services import annotations, campaigns, claims, job_runner, serving
from annotation.services.imports.appending import append_records
from tests.support.factories import make_campaign, make_member
from tests.support.genres import (
    VIDEOS,
    genres_of,
    import_folder,
    train_serving,
    write_genres,
    write_table,
    write_videos,
)


class Asker:
    def __init__(self, api, campaign):
        self.campaign, self.client = campaign, api(make_member(campaign, "service"))

    def __call__(self, path, body=None):
        url = f"/api/v1/campaigns/{self.campaign.slug}/{path}"
        return self.client.get(url) if body is None else self.client.post(url, body, format="json")

    def ids(self, path, body=None):
        response = self(path, body)
        assert response.status_code == 200, response.data
        scores = [result["score"] for result in response.data["results"]]
        assert scores == sorted(scores, reverse=True)
        return [result.get("video_id") or result["user_id"] for result in response.data["results"]]

    def file(self, name):
        return list(csv.DictReader(io.StringIO(self(f"recommendations/files/{name}").getvalue().decode())))


@pytest.fixture
def ask(api, tmp_path):
    campaign = import_folder(write_genres(tmp_path / "films"))
    train_serving(campaign)
    return Asker(api, campaign)


def watched_by(user_id):
    return set(
        Record.objects.filter(viewer__external_id=user_id).values_list("video__external_id", flat=True)
    )


def test_a_viewer_gets_videos_of_their_taste_that_they_have_not_watched(ask):
    top = ask.ids("viewers/u1/recommendations/")

    assert len(top) == 20
    assert genres_of(top[:10]) == {1}
    assert set(ask.ids("viewers/u1/recommendations/?limit=1000")) == {
        f"v{n}" for n in range(VIDEOS)
    } - watched_by("u1")
    assert ask("viewers/u1/recommendations/").data["model_version"] == 1


def test_appended_watches_and_their_new_viewer_count_at_once(ask):
    append_records(
        ask.campaign, [{"user_id": "a/b", "video_id": video, "watched": True} for video in ("v2", "v6")]
    )

    top = ask.ids("viewers/a/b/recommendations/?limit=10")

    assert genres_of(top) == {2}
    assert not {"v2", "v6"} & set(top)


def test_a_new_viewer_is_served_from_watches_or_a_profile_or_else_by_popularity(ask):
    counts = Counter(Record.objects.values_list("video__external_id", flat=True))

    assert genres_of(ask.ids("recommendations/", {"watched": ["v3", "v7"], "limit": 10})) == {3}
    assert genres_of(ask.ids("recommendations/", {"profile": {"club": "club 2", "age": 41}, "limit": 5})) == {
        2
    }
    assert genres_of(ask.ids("recommendations/?limit=10", {"watched": ["v3", "v7"]})) == {3}
    assert len(ask.ids("recommendations/?limit=3", {})) == 3
    assert [counts[video] for video in ask.ids("recommendations/")] == [n for _, n in counts.most_common(20)]
    assert ask.ids("recommendations/", {"profile": {"unheard of": "x"}}) == ask.ids("recommendations/")


def test_new_videos_are_served_as_soon_as_their_features_exist_with_no_retraining(ask, tmp_path, monkeypatch):
    import_folder(write_videos(tmp_path / "bare", {"new/1": 1, "new/2": 2}, signal=None))
    assert ask("videos/new/1/similar/").data["code"] == "video_not_ready"
    assert "new/1" not in ask.ids("viewers/u1/recommendations/?limit=1000")

    import_folder(write_videos(tmp_path / "encoded", {"new/1": 1, "new/2": 2}))

    assert genres_of(ask.ids("videos/new/1/similar/?limit=10")) == {1}
    assert genres_of(ask.ids("videos/new/2/likely-viewers/?limit=10")) == {2}
    assert "new/1" in ask.ids("videos/v1/similar/?limit=40")
    assert "new/2" in ask.ids("viewers/u2/recommendations/?limit=20")
    assert ask.ids("viewers/u2/recommendations/?new_only=true")[0] == "new/2"
    assert ask("videos/new/1/similar/").data["model_version"] == 1

    monkeypatch.setattr(serving_cache, "VIDEOS_AT_ONCE", 2)
    import_folder(write_videos(tmp_path / "many", {f"more{n}": 3 for n in range(5)}))
    assert {f"more{n}" for n in range(5)} <= {row["video_id"] for row in ask.file("similar.csv?limit=1")}


def test_bought_tags_reach_the_recommendations_whatever_model_the_rounds_use(api, tmp_path):
    campaign = import_folder(write_genres(tmp_path / "films", signal=0))
    campaign = campaigns.configure(campaign, {"model": "paper", "evaluation_size": 5})
    import_folder(write_videos(tmp_path / "new", {f"n{n}": n % 4 for n in range(8)}, signal=0))
    ask, annotator = Asker(api, campaign), make_member(campaign)

    def shelves():
        train_serving(campaign)
        return [genres_of(ask.ids(f"viewers/u{n}/recommendations/?new_only=true&limit=2")) for n in range(4)]

    assert shelves() != [{0}, {1}, {2}, {3}]
    campaign.videos.filter(frequency=0).update(pinned=True)
    for _ in range(50):
        claim = claims.claim_next(annotator)
        annotations.submit(claim, [f"genre {genres_of([claim.video.external_id]).pop()}"])
    assert shelves() == [{0}, {1}, {2}, {3}]


def test_excluded_and_deleted_videos_never_appear(ask):
    paths = "viewers/u1/recommendations/", "videos/v1/similar/", "recommendations/"
    gone = sorted({video for path in paths for video in ask.ids(path)} - {"v1"})
    ask.campaign.videos.filter(external_id__in=gone[::2]).update(exclusion="admin")
    ask.campaign.videos.filter(external_id__in=gone[1::2]).delete()

    for path in paths:
        assert len(set(ask.ids(path)) - set(gone)) == 20
    for kind in ("recommendations", "new-viewer", "similar", "likely-viewers"):
        assert not {cell for row in ask.file(f"{kind}.csv") for cell in row.values()} & set(gone)


def test_the_files_hold_the_answers_of_single_requests(ask, tmp_path):
    def of(kind, subject, name, answer):
        return [row[answer] for row in ask.file(f"{kind}.csv?limit=5") if row[subject] == name]

    assert of("recommendations", "user_id", "u7", "video_id") == ask.ids(
        "viewers/u7/recommendations/?limit=5"
    )
    assert of("new-viewer", "user_id", "", "video_id") == ask.ids("recommendations/?limit=5")
    assert of("similar", "video_id", "v9", "similar_video_id") == ask.ids("videos/v9/similar/?limit=5")
    assert of("likely-viewers", "video_id", "v9", "user_id") == ask.ids("videos/v9/likely-viewers/?limit=5")
    assert not any("v9" in watched_by(user) for user in ask.ids("videos/v9/likely-viewers/?limit=80"))

    call_command("export_recommendations", "films", tmp_path / "top.csv", stdout=io.StringIO())
    with (tmp_path / "top.csv").open() as file:
        assert list(csv.DictReader(file)) == ask.file("recommendations.csv")


def test_an_unknown_id_is_a_404_that_names_it(ask):
    asked = [(f"videos/nope/{kind}/",) for kind in ("similar", "likely-viewers")]
    for request in (
        *asked,
        ("viewers/nope/recommendations/",),
        ("recommendations/", {"watched": ["v1", "nope"]}),
    ):
        response = ask(*request)
        assert response.status_code == 404
        assert "“nope”" in response.data["detail"]
    assert "limit" in ask("videos/v1/similar/?limit=0").data["fields"]


def test_the_answer_says_what_is_missing(api, tmp_path):
    assert "no videos" in Asker(api, make_campaign([]))("recommendations/").data["detail"]
    campaign = import_folder(write_videos(tmp_path, {f"v{n}": n % 4 for n in range(20)}))
    ask = Asker(api, campaign)
    response = ask("videos/v1/similar/")
    assert (response.status_code, response.data["code"]) == (409, "no_model")

    train_serving(campaign)

    assert genres_of(ask.ids("videos/v1/similar/?limit=4")) == {1}
    assert ask("recommendations/").data["code"] == "no_watches"
    assert ask("recommendations/files/recommendations.csv").status_code == 409


def test_a_log_with_no_features_tags_or_titles_is_enough(api, tmp_path):
    ask = Asker(api, import_folder(write_genres(tmp_path, signal=None)))
    train_serving(ask.campaign)

    assert genres_of(ask.ids("viewers/u1/recommendations/?limit=10")) == {1}
    assert genres_of(ask.ids("videos/v2/similar/?limit=10")) == {2}


def test_an_imported_list_takes_the_place_of_the_derived_one(ask, tmp_path):
    write_table(tmp_path / "lists/relevance.csv", ["v0", *(f"v{n}" for n in range(1, 120, 4))])
    import_folder(tmp_path / "lists")
    train_serving(ask.campaign)

    assert genres_of(ask.ids("videos/v0/similar/?limit=5")) == {1}
    assert ask("recommendations/model/").data["imported_lists"] == 1


def test_the_model_follows_changes_and_old_versions_go(ask, monkeypatch):
    campaign = ask.campaign
    assert train_serving(campaign) == {"version": 1, "unchanged": True}

    def sweep():
        campaign.refresh_from_db()
        campaign.jobs.filter(kind="round").delete()
        serving.refresh_if_due(campaign)
        job_runner.work(kind="serving")
        return ask("recommendations/").data["model_version"]

    append_records(campaign, [{"user_id": "x", "video_id": "v1", "watched": True}])
    assert sweep() == 1
    monkeypatch.setattr(serving, "SHORTEST_REST", 0 * serving.SHORTEST_REST)
    monkeypatch.setattr(serving, "REST_FACTOR", 0)
    assert [sweep(), sweep()] == [2, 2]
    append_records(campaign, [{"user_id": "y", "video_id": "v1", "watched": True}])
    assert sweep() == 3
    assert len(list(storage.list_files(f"campaigns/{campaign.pk}/serving"))) == serving.KEPT_VERSIONS


def test_serving_needs_no_torch():
    code = "import django, sys; django.setup(); import annotation.config.urls; print('torch' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
