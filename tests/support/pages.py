"""Every page of the product, found from the URL configuration."""

from urllib.parse import urlencode

from django.urls import get_resolver, reverse

from annotation.models.tags import VideoTag
from annotation.selectors.catalogue import FILTERS
from annotation.services import invitations, passwords

NOT_PAGES = {"sign-out", "healthz", "media-file", "single-sign-on", "oidc_authentication_callback"}


def page_paths(admin):
    """Each page's path, by name, for an admin who has annotated. A page with a new argument fails here."""
    campaign = admin.campaign
    annotation = campaign.annotations.filter(annotator=admin.user).latest("pk")
    *_, account, token = passwords.reset_path(admin, admin.user).strip("/").split("/")
    values = {
        "slug": campaign.slug,
        "number": campaign.rounds.latest("number").number,
        "secret": invitations.invite(campaign, ["annotator"], admin.user)[1].split("/")[2],
        "uidb64": account,
        "token": token,
        ("video", "pk"): annotation.video_id,
        ("history-annotation", "id"): annotation.pk,
        ("review-annotation", "id"): annotation.pk,
        ("review-next", "after"): annotation.pk,
        ("vocabulary-tag", "id"): annotation.annotation_tags.first().tag_id,
    }
    routes = get_resolver("annotation.pages.urls").reverse_dict
    paths = {}
    for name in sorted(key for key in routes if isinstance(key, str) and key not in NOT_PAGES):
        ((_, arguments),) = routes[name][0]
        paths[name] = reverse(name, kwargs={key: values.get((name, key)) or values[key] for key in arguments})
    return paths | {"home": f"{paths['home']}?all"}


def searches(admin, paths):
    """The same pages, searching and filtering for what the campaign has and has not."""
    video = admin.campaign.videos.exclude(title="").latest("pk")
    word = max(video.title.split(), key=len)
    tag = VideoTag.objects.filter(tag__campaign=admin.campaign).latest("pk").tag.name
    asked = [
        *(("catalogue", f"show {show}", {"show": show}) for show in FILTERS if show != "all"),
        (
            "catalogue",
            "the last page",
            {"cursor": admin.campaign.videos.order_by("-external_id")[31].external_id},
        ),
        ("catalogue", "search for an id", {"search": video.external_id}),
        ("catalogue", "search for a word", {"search": word}),
        ("catalogue", "search among the tagged", {"search": word, "show": "tagged"}),
        ("catalogue", "search in vain", {"search": "zzyzx"}),
        ("catalogue", "with a tag", {"tag": tag}),
        ("recommendations", "search for a word", {"id": word}),
        ("recommendations", "search in vain", {"id": "zzyzx"}),
        ("vocabulary", "search", {"search": tag[:3]}),
        ("review", "all", {"status": "all"}),
        ("payouts", "by week", {"by": "week"}),
        ("jobs", "failed", {"state": "failed"}),
    ]
    return {f"{name}: {label}": f"{paths[name]}?{urlencode(query)}" for name, label, query in asked}
