"""From an empty installation to a finished round, through the pages alone, with real workers."""

import random
import re
import shutil

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.servers import wait_for
from tests.support.videos import write_video

VIDEOS, WITH_FILES, EVALUATION, BATCH = 16, 2, 3, 4


def write_library(folder):
    """Half of the viewers like the even videos, and half the odd ones."""
    folder.mkdir()
    clip, rng = write_video(folder.parent / "clip.mp4"), random.Random(0)
    for video in range(WITH_FILES):
        shutil.copy(clip, folder / f"v{video}.mp4")
    titles = "".join(f"v{video},Film {video}\n" for video in range(VIDEOS))
    (folder / "videos.csv").write_text(f"video_id,title\n{titles}")
    records = "".join(
        f"u{viewer},v{video},{int(rng.random() < (0.9 if (viewer + video) % 2 else 0.1))}\n"
        for viewer in range(30)
        for video in range(VIDEOS)
    )
    (folder / "records.csv").write_text(f"user_id,video_id,watched\n{records}")
    return folder


def click(page, role, name):
    page.get_by_role(role, name=name, exact=True).click()


def go_to(page, label):
    """By the sidebar."""
    with page.expect_navigation():
        page.get_by_role("navigation", name="Main").get_by_role("link", name=label, exact=True).click()


def make_account(page, link, name):
    page.goto(link)
    assert_accessible(page)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill("a long password")
    click(page, "button", "Make my account")
    return page


def invite(admin, role):
    click(admin, "button", "Invite someone")
    dialog = admin.get_by_role("dialog")
    dialog.get_by_label("Annotator").uncheck()
    dialog.get_by_label(role).check()
    assert_accessible(admin)
    click(admin, "button", "Make the link")
    expect(field := admin.get_by_label("Copy it now")).to_have_value(re.compile("/join/"))
    link = field.input_value()
    with admin.expect_navigation():
        click(admin, "button", "Done")
    return link


def test_an_admin_sets_up_an_annotator_tags_and_an_analyst_sees_the_round(installation, new_page, tmp_path):
    site, library = installation, write_library(tmp_path / "library")
    with site.serve():
        first_link = wait_for(lambda: re.search(r"http\S+/join/\S+", site.log.read_text()), "the link")[0]
        admin = make_account(new_page(), first_link, "owner")
        admin.get_by_label("Campaign name").fill("Spring")
        assert_accessible(admin)
        click(admin, "button", "Create campaign")
        expect(admin.get_by_role("heading", name="Before tagging can begin")).to_be_visible()
        assert_accessible(admin)

        go_to(admin, "Settings")
        admin.get_by_label("Batch size").fill(str(BATCH))
        admin.get_by_label("Evaluation videos").fill(str(EVALUATION))
        # These two need no download.
        admin.get_by_label("Visual encoder").select_option("stylistic")
        admin.get_by_label("Text encoder").select_option("hashed")
        assert_accessible(admin)
        click(admin, "button", "Save settings")
        expect(admin.get_by_text("Settings saved.")).to_be_visible()

        go_to(admin, "Overview")
        click(admin, "link", "Start: Bring videos")
        admin.wait_for_load_state()
        admin.get_by_label("Choose a folder").set_input_files(library)
        click(admin, "button", "Import")
        expect(admin.get_by_text(f"Imported. {VIDEOS} videos remain to tag.")).to_be_visible()
        click(admin, "link", "Next: budget and costs")
        admin.wait_for_load_state()
        admin.get_by_label("Money in all").fill(str((EVALUATION + BATCH) / 2))
        admin.get_by_label("Currency").fill("EUR")
        admin.get_by_label("Cost per video").fill("0.5")
        expect(admin.locator("#preview")).to_contain_text(f"{EVALUATION + BATCH} ")
        assert_accessible(admin)
        click(admin, "button", "Save budget and costs")
        expect(admin.get_by_text("Saved.")).to_be_visible()
        click(admin, "link", "Next: invite people")
        admin.wait_for_load_state()
        annotator_link, analyst_link = invite(admin, "Annotator"), invite(admin, "Analyst")
        click(admin, "link", "Finish: see the checklist")
        expect(admin.get_by_role("heading", name="All set: tagging can begin")).to_be_visible()
        expect(admin.get_by_text("Making videos playable")).to_be_hidden()

        analyst = make_account(new_page(), analyst_link, "analyst")
        expect(analyst.get_by_text("The curve starts when").first).to_be_visible()
        annotator = make_account(new_page(), annotator_link, "annotator")
        for count in range(EVALUATION + BATCH):
            expect(annotator.locator("#own-count")).to_have_text(str(count))
            expect(annotator.get_by_role("combobox", name="Tags")).to_be_focused()
            number = int(annotator.locator("#video-title").inner_text().split()[1])
            annotator.keyboard.type(f"{'odd' if number % 2 else 'even'}\n\n")
        expect(annotator.get_by_role("heading", name="The budget is spent")).to_be_visible()
        expect(annotator.locator("#own-earned")).to_have_text("3.50 EUR")

        last_point = analyst.locator("#chart-auc-per-query tbody tr").last
        expect(last_point).to_have_text(re.compile(rf"^\s*{EVALUATION + BATCH}\s*[01]\.\d{{3}}"))
        assert_accessible(analyst)
        go_to(analyst, "Rounds")
        expect(analyst.get_by_role("row").filter(has_text="in use")).to_contain_text("3.50 EUR")

        for label, words in [
            ("Overview", "The budget is spent."),
            ("Videos", "Tagged"),
            ("Vocabulary", "even|odd"),
            ("Quality", "annotator"),
            ("Ledger", "7 queries and 3.50 EUR"),
            ("Jobs", "Round"),
            ("Change log", "Created the campaign"),
        ]:
            go_to(admin, label)
            expect(admin.get_by_role("main")).to_contain_text(re.compile(words))
            assert_accessible(admin)
        admin.goto(first_link)
        expect(admin.get_by_role("heading", name="This link no longer works")).to_be_visible()
    assert "Traceback" not in site.log.read_text()
