"""The whole loop, on the demo, with real worker processes."""

import re
import signal

import pytest
from playwright.sync_api import expect

from tests.support.browser import PLAYER, sign_in
from tests.support.servers import descendants, is_running, wait_for

SEEK = "v => new Promise(done => { v.pause(); v.onseeked = () => done(v.currentTime); v.currentTime = 1.5 })"


def passwords(site):
    wait_for(lambda: "demo-admin" in site.log.read_text(), "the sign-ins")
    return dict(re.findall(r"demo-(\w+) +(\w+)", site.log.read_text()))


def test_a_batch_tagged_in_the_demo_brings_a_round_a_new_queue_and_a_point(installation, new_page):
    site = installation

    def signed_in(role):
        sign_in(page := new_page(base_url=site.url), site.url, f"demo-{role}", printed[role])
        return page

    def rounds():
        return analyst.request.get("/api/v1/campaigns/demo/rounds/").json()["results"]

    def queue():
        table = analyst.request.get("/api/v1/campaigns/demo/exports/?table=queue").text()
        return re.findall(r"clip-\d+", table)

    with site.serve("demo", "--clips", 75) as demo:
        printed = passwords(site)
        assert printed.keys() == {"annotator", "reviewer", "analyst", "admin"}
        analyst, annotator = signed_in("analyst"), signed_in("annotator")
        expect(analyst.get_by_text("are generated")).to_be_visible()
        points = analyst.locator("#chart-auc-per-query tbody tr")
        expect(points.nth(2)).to_be_attached()
        rounds_before, queue_before, points_before = rounds(), queue(), points.all_inner_texts()

        wait_for(lambda: annotator.locator(PLAYER).evaluate("video => video.currentTime") > 0.2, "playing")
        assert annotator.locator(PLAYER).evaluate(SEEK) == pytest.approx(1.5, abs=0.1)
        for count in range(10):
            expect(annotator.locator("#own-count")).to_have_text(str(count))
            annotator.get_by_role("combobox", name="Tags").fill(["boat", "red", "forest"][count % 3])
            annotator.keyboard.press("Enter")
            annotator.keyboard.press("Control+Enter")

        latest = wait_for(lambda: rounds()[len(rounds_before) :], "a new round")[-1]
        assert latest["queries"] > rounds_before[-1]["queries"] and 0 < latest["auc"] < 1
        expect(points.filter(has_text=re.compile(rf"^\s*{latest['queries']}")).first).to_contain_text(
            f"{latest['auc']:.3f}"
        )
        assert points.all_inner_texts() != points_before
        left = queue()
        assert left != [video for video in queue_before if video in left]

        children = descendants(demo.pid)
        demo.send_signal(signal.SIGINT)
        assert demo.wait(60) == 0
        assert len(children) >= 5 and not any(map(is_running, children))
        assert "Traceback" not in site.log.read_text()

    with site.serve("demo"):
        assert passwords(site) == printed and "Making the demo" not in site.log.read_text()
        assert rounds()[-1]["number"] >= latest["number"]
