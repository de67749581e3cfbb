import pytest

from tests.support.factories import make_campaign, make_member


class Caller:
    """A member's API client, which takes paths below the campaign's and checks the status."""

    def __init__(self, api, member):
        self.campaign, self.member, self.client = member.campaign, member, api(member)

    def __call__(self, method, path="", status=200, **body):
        url = path if path.startswith(("http", "/")) else f"/api/v1/campaigns/{self.campaign.slug}/{path}"
        send = getattr(self.client, method.lower())
        response = send(url, body) if method == "GET" else send(url, body, format="json")
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def claim(self):
        return self("POST", "claims/", 201)

    def refusal(self):
        return self("POST", "claims/", 409)["code"]

    def answer(self, claim, action, status, **body):
        return self("POST", f"/api/v1/claims/{claim['id']}/{action}/", status, **body)

    def tag(self, *tags, **more):
        """Claims the next video and submits; returns the annotation, with its claim under "claim"."""
        claim = self.claim()
        submitted = self.answer(claim, "annotation", 201, tags=tags, **more)
        return self("GET", f"my/annotations/{submitted['id']}/") | {"claim": claim}


@pytest.fixture
def join(api):
    """join(campaign, *roles) is a new member's Caller; an annotator's by default."""
    return lambda campaign, *roles: Caller(api, make_member(campaign, *roles))


@pytest.fixture
def admin_of(join):
    return lambda campaign: join(campaign, "admin")


@pytest.fixture
def admin(admin_of):
    return admin_of(make_campaign())


@pytest.fixture
def annotator(admin, join):
    return join(admin.campaign)
