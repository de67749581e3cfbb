import pytest

from annotation.api import limits
from tests.support.factories import make_campaign, make_member

pytestmark = pytest.mark.django_db

TOKENS = "/api/v1/account/tokens/"


@pytest.fixture
def client(api):
    return api(make_member(make_campaign()))


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("[" * 40 + "]" * 40, 400, "nested at most 32"),
        ("[" * 100_000, 400, "nested at most 32"),
        ('{"name": "%s"}' % ("x" * 2**24), 413, "at most 16 MB"),
        (r'{"name": "\u0000"}', 400, "null character"),
        ('{"name": ', 400, "JSON parse error"),
        ("[]", 400, "Expected a dictionary"),
        ("{}", 400, "name: This field is required"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_is_refused_with_its_cause(client, body, status, cause):
    response = client.post(TOKENS, body, content_type="application/json")
    assert response.status_code == status
    assert response.json()["code"] and cause in response.json()["detail"]


def test_requests_past_the_rate_are_told_when_to_come_back(client, settings, monkeypatch):
    settings.REQUESTS_PER_MINUTE = 3
    monkeypatch.setattr(limits, "WINDOW_SECONDS", 10**9)
    responses = [client.get(TOKENS) for _ in range(4)]
    assert [response.status_code for response in responses] == [200, 200, 200, 429]
    assert responses[-1].json()["code"] == "throttled" and int(responses[-1]["Retry-After"]) > 0


def test_an_unknown_address_has_the_same_error_shape(client):
    assert client.get("/api/v1/nothing/").json().keys() == {"code", "detail"}


def test_a_misspelt_field_is_refused_and_nothing_changes(admin):
    refused = admin("PATCH", "settings/", 400, currency="EUR", max_spnd="5")
    assert refused["fields"] == {"max_spnd": "There is no such field. Did you mean max_spend?"}
    assert admin("GET", "settings/")["currency"] == ""
    record = {"user_id": "u", "video_id": admin.campaign.videos.first().external_id}
    refused = admin("POST", "records/", 400, records=[record, record | {"seen": False}])
    assert "user_id, video_id, watched" in refused["fields"]["records.1.seen"]
    assert not admin.campaign.viewers.filter(external_id="u").exists()


def test_settings_can_be_sent_back_as_they_were_read(admin):
    read = admin("GET", "settings/")
    assert admin("PATCH", "settings/", **read) == read


def test_a_body_arrives_without_the_final_slash(client):
    assert client.post(TOKENS.rstrip("/"), {"name": "laptop"}, format="json").status_code == 201
