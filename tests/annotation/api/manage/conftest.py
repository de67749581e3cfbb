import pytest

from tests.support.factories import make_campaign, make_member


class Admin:
    """An admin's API client, which takes paths below the campaign's and checks the status."""

    def __init__(self, api, campaign):
        self.campaign, self.member = campaign, make_member(campaign, "admin")
        self.client = api(self.member)

    def __call__(self, method, path="", status=200, **body):
        url = path if path.startswith("http") else f"/api/v1/campaigns/{self.campaign.slug}/{path}"
        send = getattr(self.client, method.lower())
        response = send(url, body) if method == "GET" else send(url, body, format="json")
        assert response.status_code == status, response.content
        return response.json() if response.content else None


@pytest.fixture
def admin_of(api):
    return lambda campaign: Admin(api, campaign)


@pytest.fixture
def admin(admin_of):
    return admin_of(make_campaign())
