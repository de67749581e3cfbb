import csv
import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from annotation.models.analysis import Outlook
from tests.support.browser import assert_accessible
from tests.support.factories import make_campaign, make_member
from tests.support.rounds import RISING, add_round, measured_campaign, renew_evaluation

pytestmark = pytest.mark.django_db(transaction=True)


def download(chart, kind):
    with chart.page.expect_download() as started:
        chart.get_by_role("button", name=f"as {kind}").click()
    return started.value.path().read_bytes()


def csv_rows(chart):
    return list(csv.DictReader(io.StringIO(download(chart, "CSV").decode("utf-8-sig"))))


def test_the_results_follow_new_rounds_without_a_reload(page_of):
    campaign = measured_campaign([])
    page = page_of(make_member(campaign, "analyst"))
    page.goto(f"/c/{campaign.slug}/results/")
    chart = page.locator("#chart-auc-per-query")
    expect(chart.get_by_text("The curve starts when")).to_be_visible()
    rounds = [add_round(campaign, skill) for skill in RISING[:2]]
    expect(chart.locator("tbody tr")).to_have_count(2)
    expect(page.get_by_text("Yes, tags improve the recommendations")).to_be_visible()
    plot = chart.locator(".u-over")
    plot.hover(position={"x": plot.bounding_box()["width"] - 20, "y": 50})
    expect(chart.locator(".chart-tip")).to_contain_text(f"{rounds[1].auc:.3f}")


def test_a_chart_downloads_with_its_marks_and_as_a_picture(page_of):
    campaign = measured_campaign(RISING[:2])
    renew_evaluation(campaign)
    last = add_round(campaign, 0.8, strategy="frequency")
    page = page_of(make_member(campaign, "analyst"))
    page.goto(f"/c/{campaign.slug}/results/")
    chart = page.locator("#chart-auc-per-query")
    rows = csv_rows(chart)
    assert [row["Queries (paid annotations)"] for row in rows] == ["10", "20", "30"]
    assert float(rows[2]["With tags: AUC"]) == last.auc
    assert rows[2]["Change"] == "Strategy: frequency; New evaluation set"
    picture = Image.open(io.BytesIO(download(chart, "PNG"))).convert("RGB")
    line_colour = (0x4F, 0x46, 0xE5)
    assert sum(count for count, colour in picture.getcolors(1 << 24) if colour == line_colour) > 200


def test_tags_stay_text_in_the_page_and_in_the_spreadsheet(page_of):
    campaign = measured_campaign(RISING[:1], videos=5)
    tags = ["</script><b>bold</b>", '=SUM(1,"2")', "猫"]
    Outlook.objects.update(top_tags=[{"tag": tag, "videos": 1} for tag in tags], tags_in_use=3)
    page = page_of(make_member(campaign, "analyst"))
    page.goto(f"/c/{campaign.slug}/rounds/")
    chart = page.locator("#chart-tag-frequencies")
    expect(chart.locator("tbody th")).to_have_text(tags)
    assert [row["Tag"] for row in csv_rows(chart)] == [tags[0], f"'{tags[1]}", tags[2]]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_analysts_pages_are_accessible(page_of, scheme):
    campaign = measured_campaign(max_queries=200)
    page = page_of(make_member(campaign, "analyst"), color_scheme=scheme)
    for path in ("rounds/2/", "rounds/", "compare/", "results/"):
        page.goto(f"/c/{campaign.slug}/{path}")
        if path != "rounds/2/":
            page.get_by_role("button", name="Table of").first.click()
        assert_accessible(page)
    page.get_by_label("Target AUC").fill("0.8")
    page.get_by_label("Target AUC").press("Enter")
    expect(page.get_by_text("An AUC of 0.8 should take about")).to_be_visible()


def test_an_empty_campaign_says_what_is_missing(page_of):
    campaign = make_campaign([])
    page = page_of(make_member(campaign, "analyst"))
    for path, words in [
        ("results", "has no records"),
        ("rounds", "No rounds yet"),
        ("compare", "draw their curves"),
    ]:
        page.goto(f"/c/{campaign.slug}/{path}/")
        expect(page.get_by_text(words)).to_be_visible()
        assert_accessible(page)
