import subprocess
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import CommandError, call_command, get_commands
from rest_framework.test import APIClient

from annotation import __version__
from annotation.config.environment import names_read
from tests.support.factories import make_campaign

pytestmark = pytest.mark.django_db


def run(*arguments):
    call_command(*arguments, stdout=(output := StringIO()))
    return output.getvalue()


def test_configure_sets_and_lifts_caps():
    campaign = make_campaign(max_queries=5)
    run("configure", campaign.slug, "--max-queries", "none", "--max-spend", "12.50", "--pause")
    campaign.refresh_from_db()
    assert (campaign.max_queries, campaign.max_spend, campaign.state) == (None, Decimal("12.5"), "paused")


@pytest.mark.parametrize(
    "bad",
    [
        "--max-spend=-1",
        "--max-spend=nan",
        "--max-queries=-3",
        "--max-queries=1.5",
        "--cost-per-video=0",
        "--batch-size=0",
        "--batch-size=none",
        "--strategy=best",
    ],
)
def test_a_bad_setting_is_named_and_nothing_changes(bad):
    campaign = make_campaign()
    with pytest.raises(CommandError, match=bad.split("=")[0]):
        run("configure", campaign.slug, "--currency", "EUR", bad)
    campaign.refresh_from_db()
    assert campaign.currency == ""


def test_add_user_prints_a_working_token_last():
    campaign = make_campaign()
    token = run("add_user", "first", "--campaign", campaign.slug, "--role", "admin", "--token").splitlines()[
        -1
    ]
    client = APIClient(headers={"Authorization": f"Bearer {token}"})
    assert client.post(f"/api/v1/campaigns/{campaign.slug}/claims/").status_code == 201


def test_an_unknown_campaign_is_named():
    with pytest.raises(CommandError, match="no campaign “films”"):
        run("add_user", "first", "--campaign", "films", "--role", "admin")


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"LISTEN_HOST": "0.0.0.0"}, "set TAGWORTH_URL"),
        ({"PUBLIC_URL": "tagworth.example.com"}, "must look like"),
        ({"SECRET_KEY": "short"}, "50 characters"),
        ({"PUBLIC_URL": "https://tagworth.example.com", "DEBUG": True}, "would show secrets"),
    ],
)
def test_unsafe_settings_stop_a_command(settings, changed, cause):
    for name, value in changed.items():
        setattr(settings, name, value)
    with pytest.raises(CommandError, match=cause):
        run("configure", "any")


def test_a_misspelt_variable_stops_a_command(monkeypatch):
    monkeypatch.setenv("TAGWORTH_S3_BUKET", "videos")
    with pytest.raises(CommandError, match="Did you mean TAGWORTH_S3_BUCKET"):
        run("configure", "any")


def test_every_setting_is_on_the_reference_page(settings):
    page = (settings.ASSET_DIR / "docs/settings.md").read_text()
    assert {name for name in names_read if f"`{name}`" not in page} == set()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TAGWORTH_TIME_ZONE", "Mars"),
        ("TAGWORTH_ALLOW_PRIVATE_ADDRESSES", "enabled"),
        ("DATABASE_URL", "mysql://127.0.0.1/films"),
    ],
)
def test_an_unreadable_variable_is_named_in_one_line(installation, name, value):
    ended = subprocess.run(
        [*installation.program, "help"], env=installation.env | {name: value}, capture_output=True, text=True
    )
    [line] = ended.stderr.splitlines()
    assert ended.returncode and name in line


def test_help_and_version_are_tagworths_own(installation):
    def printed(*arguments):
        return subprocess.check_output([*installation.program, *arguments], env=installation.env, text=True)

    listed = {line[2:].split(" ")[0] for line in printed("help").splitlines() if line.startswith("  ")}
    assert listed - {""} == {name for name, app in get_commands().items() if app == "annotation"}
    assert printed("--version").strip() == __version__
    assert "--pythonpath" not in printed("backup", "--help")
