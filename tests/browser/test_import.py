import threading

import pytest
from django.db import connection
from playwright.sync_api import expect

from annotation.services import campaigns, job_runner
from tests.support.browser import assert_accessible
from tests.support.factories import make_member
from tests.support.files import RECORDS, VIDEOS, records_of, write_files


@pytest.fixture
def import_worker(transactional_db):
    stop = threading.Event()

    def work():
        while not stop.wait(0.2):
            job_runner.work(kind="import")
        connection.close()

    worker = threading.Thread(target=work)
    worker.start()
    yield
    stop.set()
    worker.join()


def test_a_log_with_unknown_columns_is_not_lost_unnoticed(page_of, import_worker, tmp_path):
    write_files(tmp_path, videos_csv="video_id\nheat\n", report_csv="Who;What\nann;heat\n")
    page = page_of(make_member(campaigns.create("c"), "admin"))
    page.goto("/c/c/data/")
    page.get_by_label("Choose files").set_input_files([tmp_path / "videos.csv", tmp_path / "report.csv"])
    warning = page.get_by_text("report.csv will be skipped")
    expect(warning).to_be_visible()

    page.goto("/c/c/overview/")
    page.get_by_role("link", name="2 uploaded files").click()
    page.get_by_label("Field for Who in report.csv").select_option("user_id")
    expect(page.locator("select.mapped[data-column=Who]")).to_be_visible()
    page.get_by_label("Field for What in report.csv").select_option("video_id")
    expect(page.get_by_text("records · 1 row")).to_be_visible()
    expect(warning).to_be_hidden()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Imported. 1 video remains to tag.")).to_be_visible()

    page.goto("/c/c/overview/")
    expect(page.get_by_text("not imported yet")).to_be_hidden()
    page.get_by_role("link", name="smaller batches").click()
    expect(page.get_by_label("Batch size")).to_be_visible()


def test_a_folder_is_uploaded_mapped_previewed_and_imported(page_of, import_worker, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    folder = write_files(
        tmp_path / "library",
        videos_csv=VIDEOS.replace("Bond", markup),
        records_csv=RECORDS.replace("user_id", "who"),
        notes_txt="Terms of use",
    )
    write_files(folder / "clips", beach_mp4="a clip")
    campaign = campaigns.create("c")
    page = page_of(make_member(campaign, "admin"))
    page.goto("/c/c/data/")
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.get_by_role("alert").filter(has_text="the column user_id is missing")).to_be_visible()
    expect(page.get_by_role("cell", name=markup)).to_be_visible()
    assert_accessible(page)

    page.get_by_label("Field for who in records.csv").select_option("user_id")
    expect(page.get_by_text("4 videos will remain to tag")).to_be_visible()
    assert not campaign.videos.exists()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Imported. 4 videos remain to tag.")).to_be_visible()
    assert len(records_of(campaign)) == 3
    assert campaign.videos.filter(external_id="clips/beach", media_state="pending").exists()

    with page.expect_download() as download:
        page.get_by_role("link", name="Records as CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 4
