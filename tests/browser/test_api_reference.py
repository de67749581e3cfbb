import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.factories import make_campaign, make_member


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_reference_is_legible_and_sends_requests(page_of, scheme):
    page = page_of(make_member(make_campaign()), color_scheme=scheme)
    page.goto("/api/docs/")
    operation = page.locator("#operations-accounts-account_tokens_create")
    operation.get_by_text("POST", exact=True).click()
    expect(operation.get_by_text("Example Value").first).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", scheme)
    assert_accessible(page)

    operation.get_by_role("button", name="Try it out").click()
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text('"secret": "tw_')
