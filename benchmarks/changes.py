"""The API's writes, for `benchmarks.page_speed`. Each is made anew in a transaction that is rolled back."""

from decimal import Decimal

REFUSED = "write: claim when no video is affordable"


def changes(admin):
    """By name, a function that sets the scene and returns the request's method, path and body."""
    from django.db.models import Count

    from annotation.selectors.queue import queued_videos
    from annotation.services import campaigns, claims

    campaign = admin.campaign
    site = f"/api/v1/campaigns/{campaign.slug}/"
    videos = list(queued_videos(campaign).filter(claims=None).values_list("external_id", flat=True)[:20])
    annotation = campaign.annotations.filter(status="submitted").latest("pk")
    common, other = campaign.tags.filter(alias_of=None).alias(n=Count("video_tags")).order_by("-n")[:2]
    viewer = campaign.viewers.alias(count=Count("records")).latest("count").external_id
    records = [{"user_id": f"new {row}", "video_id": video} for row in range(5) for video in videos]
    plain = {
        "claim": ("POST", "claims/", {}),
        "append 100 records": ("POST", "records/", {"records": records}),
        "recommend to a new viewer": ("POST", "recommendations/", {"watched": videos[:5]}),
        "change a setting": ("PATCH", "settings/", {"batch_size": 77}),
        "change prices": ("PATCH", "settings/", {"cost_per_minute": "0.77"}),
        "preview prices": ("POST", "budget/preview/", {"cost_per_minute": "0.77", "max_spend": "9000"}),
        "pause": ("PATCH", "", {"state": "paused"}),
        "pin 20 videos": ("PATCH", "catalogue/", {"video_ids": videos, "pinned": True}),
        "exclude 20 videos": ("PATCH", "catalogue/", {"video_ids": videos, "excluded": True}),
        "price 20 videos": ("PATCH", "catalogue/", {"video_ids": videos, "cost": "2"}),
        "delete 20 videos": ("POST", "video-deletions/", {"video_ids": videos}),
        "erase the busiest viewer": ("POST", "viewer-erasures/", {"user_id": viewer}),
        "retrain": ("POST", "retrain/", {}),
        "go back a round": ("PUT", "active-round/", {"number": campaign.active_round.number - 1}),
        "renew the evaluation set": ("POST", "evaluation-sets/", {}),
        "replay strategies": ("POST", "replay/", {}),
        "invite": ("POST", "invitations/", {"roles": ["annotator"]}),
        "add a service account": ("POST", "service-accounts/", {"username": "timed-service"}),
        "review": ("POST", f"annotations/{annotation.pk}/review/", {"verdict": "accept"}),
        "reject": ("POST", f"annotations/{annotation.pk}/review/", {"verdict": "reject"}),
        "reverse a payment": ("POST", f"annotations/{annotation.pk}/reversal/", {}),
        "make a video gold": ("POST", "gold/", {"video_id": annotation.video.external_id}),
        "add 100 tags": ("POST", "tags/", {"tags": [{"name": f"timed {row}"} for row in range(100)]}),
        "rename a tag": ("PATCH", f"tags/{common.pk}/", {"name": "timed"}),
        "merge two tags": ("POST", f"tags/{common.pk}/merge/", {"into": other.name}),
    }
    on_claims = {
        "annotation": {"tags": [common.name, other.name, "timed"]},
        "renewal": {},
        "skip": {},
        "flag": {"reason": "unsuitable"},
    }

    def in_campaign(method, path, body):
        return lambda: (method, site + path, body)

    def on_claim(action, body):
        return lambda: ("POST", f"/api/v1/claims/{claims.claim_next(admin).pk}/{action}/", body)

    def claim_with(settings):
        def request():
            campaigns.configure(campaign, settings)
            return "POST", f"{site}claims/", {}

        return request

    room = {"max_spend": campaign.spent + 900, "daily_max_queries": 10**6, "annotator_max_queries": 10**6}
    return {
        **{f"write: {name}": in_campaign(*request) for name, request in plain.items()},
        **{f"write: a claim's {action}": on_claim(action, body) for action, body in on_claims.items()},
        "write: claim under caps, with gold": claim_with(room | {"gold_share": 0.5, "overlap_share": 0.5}),
        "write: claim by lot": claim_with(room | {"random_share": 1}),
        REFUSED: claim_with({"max_spend": campaign.spent + Decimal("0.0001")}),
    }
