from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from rest_framework.test import APIClient

from annotation.models.campaigns import Campaign
from annotation.models.invitations import Invitation
from annotation.services import claims, invitations
from tests.support.factories import make_campaign, make_member

PASSWORD = "a long and odd phrase"


def secret_in(text):
    return text.split("/join/")[1].strip("/")


def join(secret, client=None, **account):
    return (client or APIClient()).post("/api/v1/join/", {"secret": secret, **account}, format="json")


def invite(admin, *roles):
    return secret_in(admin("POST", "invitations/", 201, roles=roles or ["annotator"])["url"])


def test_the_first_link_makes_an_admin_of_every_campaign_once(db):
    campaign = make_campaign()
    void, secret = (secret_in(invitations.first_account_notice("http://site")) for _ in range(2))
    assert join(void, username="first", password=PASSWORD).status_code == 404

    client = APIClient()
    assert join(secret, client, username="first", password=PASSWORD).status_code == 200

    assert client.get(f"/api/v1/campaigns/{campaign.slug}/").json()["roles"] == ["admin"]
    assert join(secret, username="second", password=PASSWORD).status_code == 404
    assert invitations.first_account_notice("http://site") == ""


def test_an_invitation_works_once_and_is_stored_only_as_a_hash(admin):
    secret = invite(admin, "analyst", "reviewer")
    assert secret not in str([*Invitation.objects.values(), *admin.campaign.audit.values()])
    assert join(secret, username="new", password=PASSWORD).json()["campaign"] == admin.campaign.slug
    assert admin.campaign.members.get(user__username="new").roles == ["analyst", "reviewer"]
    assert not User.objects.get(username="new").is_superuser
    assert join(secret, username="other", password=PASSWORD).status_code == 404


def test_a_refused_name_or_password_leaves_the_link_unused(admin):
    secret = invite(admin)
    assert "password" in join(secret, username="new", password="1234").json()["fields"]
    assert join(secret, username=admin.member.user.username.upper(), password=PASSWORD).status_code == 409
    assert join(secret).status_code == 400
    assert join(secret, username="new", password=PASSWORD).status_code == 200


def test_someone_signed_in_joins_as_themselves_but_an_admin_does_not_use_up_their_own_link(admin, api):
    secret, outsider = invite(admin), make_member(make_campaign())
    assert join(secret, admin.client).status_code == 200
    assert join(secret, api(outsider)).status_code == 200
    assert admin.campaign.members.get(user=outsider.user).roles == ["annotator"]
    assert admin("GET", "invitations/")["results"] == []


@pytest.mark.parametrize("ending", ["expired", "revoked", "its maker is removed"])
def test_an_invitation_stops_working_when(admin, admin_of, client, ending):
    secret = invite(admin)
    assert client.get(f"/join/{secret}/").status_code == 200
    if ending == "expired":
        Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif ending == "revoked":
        admin("DELETE", f"invitations/{Invitation.objects.get().pk}/", 204)
    else:
        admin_of(admin.campaign)("DELETE", f"members/{admin.member.pk}/", 204)
    assert client.get(f"/join/{secret}/").status_code == 404
    assert join(secret, username="new", password=PASSWORD).status_code == 404


def test_a_campaign_always_keeps_a_person_as_admin(admin):
    own = f"members/{admin.member.pk}/"
    admin("POST", "service-accounts/", 201, username="robot", roles=["admin"])
    assert (
        admin("DELETE", own, 409)["code"]
        == admin("PATCH", own, 409, roles=["analyst"])["code"]
        == "last_admin"
    )
    admin("PATCH", f"members/{make_member(admin.campaign).pk}/", roles=["admin"])
    assert admin("PATCH", own, roles=["analyst"])["roles"] == ["analyst"]
    admin("GET", "members/", 403)


def test_removing_an_annotator_frees_their_claims(admin):
    annotator = make_member(admin.campaign)
    claims.claim_next(annotator)
    admin("DELETE", f"members/{annotator.pk}/", 204)
    assert admin("GET", "open-claims/")["results"] == []


def test_a_member_can_be_paused_and_resumed(admin, api):
    annotator = make_member(admin.campaign)
    for reason, status in [("On leave", 409), ("", 201)]:
        admin("PATCH", f"members/{annotator.pk}/", pause_reason=reason)
        assert api(annotator).post(f"/api/v1/campaigns/{admin.campaign.slug}/claims/").status_code == status


def test_a_service_accounts_token_ends_when_it_is_replaced_or_removed(admin):
    def status(token):
        return APIClient(headers={"Authorization": f"Bearer {token}"}).get("/api/v1/campaigns/").status_code

    made = admin("POST", "service-accounts/", 201, username="website")
    assert (made["member"]["roles"], status(made["token"])) == (["service"], 200)
    replaced = admin("POST", f"members/{made['member']['id']}/token/", 201)
    assert (status(made["token"]), status(replaced["token"])) == (401, 200)
    admin("DELETE", f"members/{made['member']['id']}/", 204)
    assert status(replaced["token"]) == 401


def test_an_admin_gets_no_token_for_a_person(admin):
    admin("POST", f"members/{make_member(admin.campaign, 'service').pk}/token/", 409)


def test_only_admins_of_a_real_campaign_make_new_ones(admin, api):
    def create(client):
        return client.post("/api/v1/campaigns/", {"name": "春のカタログ"}, format="json")

    assert create(api(make_member(admin.campaign, "analyst"))).status_code == 403
    demo_admin = make_member(make_campaign(), "admin")
    Campaign.objects.filter(pk=demo_admin.campaign_id).update(generated=True)
    assert create(api(demo_admin)).status_code == 403
    made = create(admin.client)
    assert (made.status_code, made.json()["name"], made.json()["roles"]) == (201, "春のカタログ", ["admin"])
    assert create(admin.client).status_code == 409
    assert create(api(make_member(admin.campaign, "admin"))).json()["slug"] != made.json()["slug"]
