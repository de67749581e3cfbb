import pytest
from django.test import Client
from rest_framework.test import APIClient

from annotation.models.accounts import Token
from annotation.services import accounts, members
from tests.support.factories import make_campaign, make_member

pytestmark = pytest.mark.django_db

PASSWORD, NEW_PASSWORD = "lantern-orbit-42", "meadow-cactus-17"


@pytest.fixture
def member():
    member = make_member(make_campaign())
    accounts.set_password(member.user, PASSWORD)
    return member


def sign_in(member, password, **options):
    return Client().post("/sign-in/", {"username": member.user.username, "password": password}, **options)


def ask_for_reset(api, admin, member):
    return api(admin).post(f"/api/v1/campaigns/{admin.campaign.slug}/members/{member.pk}/password-reset/")


def test_a_token_is_stored_hashed_and_works_until_revoked(api, member):
    made = api(member).post("/api/v1/account/tokens/", {"name": "nightly"}, "json").json()
    assert made["secret"] not in str(Token.objects.values())
    client = APIClient(headers={"Authorization": f"Bearer {made['secret']}"})
    assert client.get("/api/v1/account/tokens/").json()["results"][-1]["name"] == "nightly"
    assert (
        api(make_member(member.campaign)).delete(f"/api/v1/account/tokens/{made['id']}/").status_code == 404
    )
    assert client.delete(f"/api/v1/account/tokens/{made['id']}/").status_code == 204
    assert client.get("/api/v1/account/tokens/").status_code == 401


def test_ten_wrong_passwords_lock_that_name_at_that_address_only(member):
    assert [sign_in(member, "wrong").status_code for _ in range(10)] == [200] * 9 + [429]
    assert sign_in(member, PASSWORD).status_code == 429
    assert sign_in(member, PASSWORD, REMOTE_ADDR="127.0.0.2").status_code == 302


def test_changing_the_password_needs_the_old_one_and_signs_other_browsers_out(member):
    here, elsewhere = Client(), Client()
    here.force_login(member.user), elsewhere.force_login(member.user)

    def change(current, new):
        body = {"current_password": current, "password": new}
        return here.post("/api/v1/account/password/", body, "application/json")

    assert list(change("wrong", NEW_PASSWORD).json()["fields"]) == ["current_password"]
    assert list(change(PASSWORD, "12345").json()["fields"]) == ["password"]
    assert change(PASSWORD, NEW_PASSWORD).status_code == 204
    assert [client.get("/account/").status_code for client in (here, elsewhere)] == [200, 302]


def test_a_reset_link_works_once(api, member):
    link = ask_for_reset(api, make_member(member.campaign, "admin"), member).json()["url"]
    browser = Client()
    browser.post(browser.get(link).url, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD})
    assert sign_in(member, NEW_PASSWORD).status_code == 302
    assert "no longer works" in Client().get(link).text


def test_an_admin_cannot_take_over_an_account_with_rights_elsewhere(api, member):
    members.add_roles(make_campaign(), member.user, ["analyst"])
    assert ask_for_reset(api, make_member(member.campaign, "admin"), member).status_code == 409
