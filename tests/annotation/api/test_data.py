import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation import storage
from annotation.models.jobs import Job
from annotation.selectors.queue import queued_videos
from annotation.services import campaigns, job_runner
from tests.support.factories import make_campaign, make_member
from tests.support.files import RECORDS, VIDEOS, records_of

BASE = "/api/v1/campaigns/c/"


@pytest.fixture
def campaign(db):
    return campaigns.create("c")


@pytest.fixture
def admin(api, campaign):
    return api(make_member(campaign, "admin"))


def upload(client, name, content):
    sent = {"name": name, "file": SimpleUploadedFile("file", content.encode())}
    return client.post(f"{BASE}uploads/", sent, format="multipart")


def run_import(client, **options):
    started = client.post(f"{BASE}imports/", options, format="json")
    assert started.status_code == 202, started.json()
    job_runner.work(kind="import")
    return client.get(f"{BASE}imports/{started.json()['id']}/").json()


def test_uploads_are_previewed_mapped_and_imported(admin, campaign):
    upload(admin, "videos.csv", VIDEOS)
    upload(admin, "records.csv", RECORDS.replace("user_id", "who"))
    upload(admin, "clips/007.mp4", "a clip")
    [problem] = run_import(admin, dry_run=True)["report"]["problems"]
    assert "records.csv: the column user_id is missing" in problem
    assert "user_id is missing" in run_import(admin)["error"]

    mapping = {"records.csv": {"who": "user_id"}}
    preview = run_import(admin, dry_run=True, columns=mapping)["report"]
    assert preview["files"][0]["sample"][0] == ["ann", "007", "1"]
    assert (preview["changes"]["records"]["added"], campaign.videos.count()) == (3, 0)
    assert run_import(admin, columns=mapping)["report"]["changes"] == preview["changes"]
    assert len(records_of(campaign)) == 3
    assert admin.get(f"{BASE}uploads/").json()["results"] == []
    [kept] = storage.list_files("campaigns")
    assert campaign.videos.get(external_id="007").source == f"storage:{kept}"
    assert campaign.jobs.filter(kind="media").exists()


def test_a_video_sent_again_is_unchanged_and_removing_it_keeps_the_imported_file(admin):
    upload(admin, "a.mp4", "a clip")
    run_import(admin)
    upload(admin, "a.mp4", "a clip")
    upload(admin, "b.mp4", "another")
    assert run_import(admin, dry_run=True)["report"]["changes"]["videos"] == {
        "added": 1,
        "changed": 0,
        "unchanged": 1,
    }
    assert admin.delete(f"{BASE}uploads/").status_code == 204
    assert [storage.local_copy(name).read_text() for name in storage.list_files("campaigns")] == ["a clip"]


@pytest.mark.parametrize("path", ["{}", "../../../private.mp4", "storage:campaigns/2/uploads/private.mp4"])
def test_an_uploaded_table_cannot_name_a_file_on_the_server(admin, campaign, tmp_path, path):
    (tmp_path / "private.mp4").write_text("not theirs")
    upload(admin, "videos.csv", f"video_id,path\nx,{path.format(tmp_path / 'private.mp4')}\n")
    assert "row 2, column path" in run_import(admin)["error"]
    assert not campaign.videos.exists()


def test_an_uploads_name_is_only_a_label(admin, campaign):
    assert upload(admin, "../../up\\a.mp4", "x").json()["name"] == "up/a.mp4"
    [stored] = storage.list_files("")
    assert stored.startswith(f"campaigns/{campaign.pk}/uploads/")


def test_files_cannot_be_taken_from_under_an_import(admin):
    upload(admin, "videos.csv", VIDEOS)
    admin.post(f"{BASE}imports/", {}, format="json")
    for refused in (admin.delete(f"{BASE}uploads/"), upload(admin, "videos.csv", "video_id\n")):
        assert (refused.status_code, refused.json()["code"]) == (409, "importing")
    assert upload(admin, "records.csv", RECORDS).status_code == 201
    job_runner.work(kind="import")
    assert [waiting["name"] for waiting in admin.get(f"{BASE}uploads/").json()["results"]] == ["records.csv"]


def test_an_import_whose_worker_died_after_saving_keeps_its_report(admin):
    upload(admin, "videos.csv", VIDEOS)
    first = run_import(admin)
    Job.objects.filter(pk=first["id"]).update(state=Job.State.QUEUED)
    job_runner.work(kind="import")
    assert admin.get(f"{BASE}imports/{first['id']}/").json() == first


def test_a_service_appends_records_once_and_the_queue_follows(api):
    campaign = make_campaign([2, 1], name="c")
    service = api(make_member(campaign, "service"))
    records = [{"user_id": name, "video_id": "v1"} for name in ("u0", "new", "new", 7)]

    def send(**body):
        return service.post(f"{BASE}records/", body, format="json")

    refused = send(records=[*records, {"user_id": "u0", "video_id": "gone"}])
    assert (refused.status_code, list(refused.json()["fields"])) == (400, ["records.4.video_id"])
    assert len(records_of(campaign)) == 3
    assert send(records=records).json() == {"added": 2, "changed": 1, "unchanged": 0, "skipped": 0}
    again = send(records=[*records, {"user_id": "x", "video_id": "gone"}], skip_unknown_videos=True)
    assert again.json() == {"added": 0, "changed": 0, "unchanged": 3, "skipped": 1}
    assert send(records=[]).status_code == 200
    campaign.refresh_from_db()
    assert (campaign.record_count, campaign.viewer_count) == (5, 4)
    assert [video.external_id for video in queued_videos(campaign)] == ["v1", "v0"]


def test_analysts_download_the_queue_but_not_viewers_data(api):
    analyst = api(make_member(make_campaign([2, 1], name="c"), "analyst"))
    response = analyst.get(f"{BASE}exports/?table=queue", headers={"Accept": "text/csv"})
    assert response["Content-Disposition"] == 'attachment; filename="c-queue.csv"'
    assert len(b"".join(response.streaming_content).splitlines()) == 3
    for table in ("records", "viewers", "ledger", "annotations"):
        assert analyst.get(f"{BASE}exports/?table={table}").status_code == 403
