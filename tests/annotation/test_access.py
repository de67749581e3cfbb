"""Rule: everything needs a sign-in and a role in that campaign. Every address must be listed here."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotation.models.campaigns import Role
from annotation.selectors.exports import EXPORTS
from tests.support.factories import make_campaign, make_member
from tests.support.furnished import furnish

# These check a password, a one-time secret or a signature themselves, or tell nothing.
OPEN = "healthz sign-in password-reset join api:join media-file"
ANY_ACCOUNT = """
    home account sign-out api-docs api:schema api:campaigns api:own-password api:tokens api:token api:metrics
"""
# An admin may use all of them.
RULES = {
    "annotator reviewer analyst": "campaign",
    "annotator reviewer analyst service": "GET:api:campaign",
    "annotator": """
        workbench history history-annotation api:claims api:my-skips api:my-workbench api:my-annotations
        api:my-annotation api:claim-annotation api:claim-renewal api:claim-release api:claim-skip
        api:claim-flag api:claim-suggestions
    """,
    "annotator reviewer": "api:vocabulary",
    "reviewer": "review review-next review-annotation api:annotations api:annotation api:annotation-review",
    "analyst": """
        results rounds round compare recommendations recommendations-viewer recommendations-quality api:rounds
        api:round api:round-picks api:results api:forecast api:replay api:comparison api:relevance-methods
        api:export
    """,
    "analyst service": """
        api:viewer-recommendations api:similar-videos api:likely-viewers api:new-viewer-recommendations
        api:serving-model api:recommendation-file
    """,
    "service": "api:records",
    "admin": """
        overview budget catalogue video ledger payouts members jobs settings log data video-files webhooks
        vocabulary vocabulary-tag quality api:campaign api:campaign-deletion api:settings api:checklist
        api:viewer-erasures api:budget api:top-ups api:budget-preview api:tagging-time api:catalogue
        api:catalogue-video api:video-deletions api:open-claims api:open-claim api:ledger api:payouts
        api:payout-file api:members api:member api:member-password-reset api:service-token
        api:service-accounts api:invitations api:invitation api:jobs api:job api:job-retry api:retrain
        api:active-round api:evaluation-sets api:log api:uploads api:upload api:imports api:import api:media
        api:media-failures api:media-retry api:webhooks api:webhook api:webhook-test api:vocabulary-imports
        api:tags api:tag api:tag-merge api:tag-aliases api:annotation-payment api:annotation-reversal
        api:quality api:flags api:gold api:gold-video
    """,
}
ROLES_FOR = {name: {*roles.split(), "admin"} for roles, names in RULES.items() for name in names.split()}
# Only the annotator who made it can name one of these.
OWN_WORK = re.compile(r"api:claim-|api:my-annotation$|history-annotation")
TEXT_ARGUMENTS = {"video_id": "v0", "user_id": "u0", "kind": "similar", "extension": "csv", "after": "0"}


def routes(patterns=None, prefix="/", namespace=""):
    for entry in patterns or get_resolver().url_patterns:
        if isinstance(entry, URLResolver):
            inner = f"{entry.namespace}:" if entry.namespace else namespace
            yield from routes(entry.url_patterns, prefix + str(entry.pattern), inner)
        else:
            view = getattr(entry.callback, "cls", None)
            methods = (
                [name.upper() for name in view.http_method_names if hasattr(view, name)] if view else ["GET"]
            )
            for method in sorted(set(methods) - {"OPTIONS", "HEAD"}):
                yield f"{namespace}{entry.name}", method, prefix + str(entry.pattern)


def address(route, slug, ids):
    def fill(match):
        before, name = match[1], match[2]
        return f"{before}/{slug if name == 'slug' else TEXT_ARGUMENTS.get(name) or ids.get(before, 1)}"

    named = re.sub(r"([\w-]+)/<(?:\w+:)?(\w+)>", fill, route)
    return re.sub(r"<(?:\w+:)?(\w+)>", lambda match: TEXT_ARGUMENTS[match[1]], named)


def browser_of(member):
    client = Client()
    client.force_login(member.user)
    return client


def ask(client, method, path):
    """Whatever it changes is undone."""
    with transaction.atomic():
        response = client.generic(method, path, b"" if method == "GET" else b"{}", "application/json")
        transaction.set_rollback(True)
    return response


def test_every_address_has_a_rule():
    stated = {name.removeprefix("GET:") for name in ROLES_FOR} | {*OPEN.split(), *ANY_ACCOUNT.split()}
    assert {name for name, _, _ in routes()} == stated


@pytest.mark.django_db
def test_signed_out_visitors_are_turned_away():
    for name, method, route in routes():
        if name not in OPEN.split():
            response = ask(Client(), method, address(route, "any", {}))
            assert response.status_code == 401 or response.url.startswith("/sign-in/"), name


@pytest.mark.django_db
def test_each_role_gets_what_its_rule_says_and_outsiders_get_nothing():
    site = furnish()
    campaign, elsewhere = site.admin.campaign, make_campaign()
    members = {role: browser_of(make_member(campaign, role)) for role in Role.values}
    owner, outsider = browser_of(site.annotator), browser_of(make_member(elsewhere, "admin"))
    wrong = []

    def expect(statuses, who, client, method, path):
        if (status := ask(client, method, path).status_code) not in statuses:
            wrong.append(f"{who}: {method} {path} gave {status}")

    let_in = {200, 201, 202, 204, 302, 400, 409, 415}
    for name, method, route in routes():
        if not (allowed := ROLES_FOR.get(f"{method}:{name}") or ROLES_FOR.get(name)):
            continue
        path = address(route, campaign.slug, site.ids)
        expect({404}, "outsider", outsider, method, path)
        if "<int:" in route and "<int:after>" not in route:
            expect({404, 400}, "outsider at home", outsider, method, address(route, elsewhere.slug, site.ids))
        if own_work := OWN_WORK.match(name):
            expect(let_in, "its annotator", owner, method, path)
        for role, client in members.items():
            expect(
                {403, 404} if own_work else let_in if role in allowed else {403}, role, client, method, path
            )

    for table in EXPORTS:
        path = f"/api/v1/campaigns/{campaign.slug}/exports/?table={table}"
        expect(
            {200} if table in ("tags", "queue", "rounds") else {403},
            "analyst",
            members["analyst"],
            "GET",
            path,
        )
    assert not wrong, "\n".join(wrong)


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["/media/1-9999999999-x:forged/video", "/media/x/poster"])
def test_media_needs_a_signed_link_even_for_an_admin(path):
    for client in (Client(), browser_of(make_member(make_campaign(), "admin"))):
        assert client.get(path).status_code == 403
