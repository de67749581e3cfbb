"""What a release stored opens in this version, and survives a backup and a move to PostgreSQL."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.holdings import CAMPAIGN, assert_same, holdings
from tests.support.installation import Client, Installation

RELEASES = sorted(path.parent for path in (Path(__file__).parent / "stored").glob("*/data.zip"))
assert RELEASES
RUN_JOBS = "from annotation.services import job_runner; job_runner.work()"


def expected_of(release):
    return json.loads(ZipFile(release / "expected.zip").read("expected.json"))


def tag_one(admin):
    claim = admin.post(f"campaigns/{CAMPAIGN}/claims/").json()
    assert admin.post(f"claims/{claim['id']}/annotation/", json={"tags": ["new"]}).status_code == 201


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_stored_installation_opens_goes_on_and_survives_a_wipe(release, installation, tmp_path):
    site, expected, backup = installation, expected_of(release), tmp_path / "backup.zip"
    shutil.unpack_archive(release / "data.zip", site.env["TAGWORTH_DATA"])
    admin = Client(site.url, expected["token"])
    with site.serve("web"):
        assert_same(holdings(admin), expected["holdings"])
        for _ in range(4):
            tag_one(admin)
        site.python(RUN_JOBS)
        later = holdings(admin)
        assert len(later["rounds"]) == len(expected["holdings"]["rounds"]) + 1
        assert later["analyses"][-1]["change"] is not None
        assert not admin.results(f"campaigns/{CAMPAIGN}/jobs/?state=failed")
        site.run("backup", backup)

    refused = subprocess.run([*site.program, "restore", backup], env=site.env, capture_output=True, text=True)
    assert refused.returncode and "not empty" in refused.stderr
    shutil.rmtree(site.env["TAGWORTH_DATA"])
    site.run("restore", backup)
    with site.serve("web"):
        assert holdings(admin) == later


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_stored_backup_moves_to_postgres_and_is_backed_up_while_in_use(release, postgres, tmp_path):
    expected, backup = expected_of(release), tmp_path / "backup.zip"
    site = Installation(tmp_path / "postgres", DATABASE_URL=postgres.new_database())
    site.run("restore", release / "backup.zip")
    admin = Client(site.url, expected["token"])
    with site.serve("web"), ThreadPoolExecutor(1) as operator:
        assert_same(holdings(admin), expected["holdings"])
        tag_one(admin)
        claim = admin.post(f"campaigns/{CAMPAIGN}/claims/").json()
        backing_up, edits = operator.submit(site.run, "backup", backup), 0
        while not backing_up.done():
            edits += 1
            assert admin.post(f"claims/{claim['id']}/annotation/", json={"tags": [f"edit {edits}"]}).ok
        backing_up.result()

    copy = Installation(tmp_path / "copy")
    copy.run("restore", backup)
    with copy.serve("web"):
        found = holdings(Client(copy.url, expected["token"]))
    assert len(found["ledger"]) == len(expected["holdings"]["ledger"]) + 2
    # Tables that were read at different moments would disagree on the last edit.
    video = claim["video"]["video_id"]
    last_edit = [row for row in found["annotations"] if row["video_id"] == video][-1]
    assert [row["tag"] for row in found["tags"] if row["video_id"] == video] == last_edit["tags"]
