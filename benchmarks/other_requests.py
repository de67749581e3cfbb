"""The API's remaining requests, for `benchmarks.page_speed`: downloads, and those that name one row."""

from django.core.files.uploadedfile import SimpleUploadedFile


def other_requests(admin):
    """As `benchmarks.changes`. A body that holds a file is sent as a form."""
    from annotation.selectors.exports import EXPORTS
    from annotation.services import accounts, claims, invitations, jobs, members, uploads, webhooks
    from annotation.tables.options import Options

    campaign, user = admin.campaign, admin.user
    annotation = campaign.annotations.filter(annotator=user).latest("pk")
    tag = annotation.annotation_tags.first().tag_id

    def table():
        return SimpleUploadedFile("tags.csv", b"video_id,tag\nv1,timed\n")

    def member():
        return members.add_service_account(campaign, "timed-service", ["service"], user)[0].pk

    def claim():
        return claims.claim_next(admin).pk

    def upload():
        return uploads.receive(campaign, "tags.csv", table()).pk

    def preview():
        upload()
        return uploads.start_import(campaign, user, Options(), dry_run=True).pk

    def failed_job():
        job = jobs.enqueue(campaign, "analysis")
        campaign.jobs.filter(pk=job.pk).update(state="failed")
        return job.pk

    def gold():
        campaign.videos.filter(pk=annotation.video_id).update(gold=True)
        return annotation.video_id

    def invitation():
        return invitations.invite(campaign, ["annotator"], user)[0].pk

    # No job runs here, so nothing is sent to it.
    hook = {"url": "http://127.0.0.1/", "events": ["job.failed"]}

    def webhook():
        return webhooks.create(campaign, actor=user, **hook).pk

    site = f"campaigns/{campaign.slug}"
    requests = [
        *(("GET", f"{site}/exports/?table={name}", None, None) for name in EXPORTS),
        ("GET", f"{site}/annotations/{{}}/", lambda: annotation.pk, None),
        ("POST", f"{site}/annotations/{{}}/payment/", lambda: annotation.pk, {}),
        ("GET", f"{site}/my/annotations/{{}}/", lambda: annotation.pk, None),
        ("DELETE", f"{site}/my/skips/", None, None),
        ("GET", "claims/{}/suggestions/", claim, None),
        ("POST", "claims/{}/release/", claim, {}),
        ("DELETE", f"{site}/open-claims/{{}}/", claim, None),
        ("PATCH", f"{site}/members/{{}}/", member, {"roles": ["analyst"]}),
        ("DELETE", f"{site}/members/{{}}/", member, None),
        ("POST", f"{site}/members/{{}}/token/", member, {}),
        ("POST", f"{site}/members/{{}}/password-reset/", member, {}),
        ("DELETE", f"{site}/invitations/{{}}/", invitation, None),
        ("POST", f"{site}/uploads/", None, lambda: {"file": table()}),
        ("DELETE", f"{site}/uploads/{{}}/", upload, None),
        ("POST", f"{site}/imports/", upload, {"dry_run": True}),
        ("GET", f"{site}/imports/{{}}/", preview, None),
        ("POST", f"{site}/vocabulary/imports/", None, lambda: {"file": table()}),
        ("POST", f"{site}/tags/{{}}/aliases/", lambda: tag, {"name": "timed"}),
        ("DELETE", f"{site}/tags/{{}}/", lambda: campaign.tags.create(name="timed", key="timed").pk, None),
        ("DELETE", f"{site}/gold/{{}}/", gold, None),
        ("GET", f"{site}/jobs/{{}}/", failed_job, None),
        ("POST", f"{site}/jobs/{{}}/retry/", failed_job, {}),
        ("POST", f"{site}/media/retry/", None, {}),
        ("POST", f"{site}/recommendations/methods/", None, {}),
        ("POST", f"{site}/budget/top-ups/", lambda: _capped(campaign), {"queries": 5}),
        ("POST", f"{site}/webhooks/", None, hook),
        ("POST", f"{site}/webhooks/{{}}/test/", webhook, {}),
        ("DELETE", f"{site}/webhooks/{{}}/", webhook, None),
        ("POST", f"{site}/deletion/", None, {"confirm": campaign.slug}),
        ("POST", "campaigns/", lambda: _owner(user), {"name": "Timed"}),
        ("POST", "account/tokens/", None, {"name": "timed"}),
        ("DELETE", "account/tokens/{}/", lambda: accounts.issue_token(user, "timed")[0].pk, None),
    ]

    def request(method, path, scene, body):
        return lambda: (
            method,
            "/api/v1/" + path.format(scene and scene()),
            body() if callable(body) else body,
        )

    return {f"other: {one[0]} {one[1].removeprefix(site)}": request(*one) for one in requests}


def _capped(campaign):
    type(campaign).objects.filter(pk=campaign.pk).update(max_queries=10**6)


def _owner(user):
    type(user).objects.filter(pk=user.pk).update(is_superuser=True)
