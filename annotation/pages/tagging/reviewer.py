from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation.models.campaigns import Campaign, Role
from annotation.models.tags import Annotation
from annotation.pages.base import CampaignRequest, asked, campaign_page, page_of
from annotation.pages.tagging.context import annotation_context
from annotation.selectors import annotations, quality

TABS = {
    Annotation.Status.IN_REVIEW: "Waiting",
    Annotation.Status.SUBMITTED: "Not sampled",
    Annotation.Status.ACCEPTED: "Accepted",
    Annotation.Status.CORRECTED: "Corrected",
    Annotation.Status.REJECTED: "Rejected",
    "all": "All",
}


@campaign_page(Role.REVIEWER)
def review(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    waiting = quality.to_review(request.member).count()
    tab = asked(request, "status")
    if tab not in TABS:
        tab = Annotation.Status.IN_REVIEW if waiting else "all"
    status = "" if tab == "all" else tab
    found = annotations.matching(campaign, status, asked(request, "annotator"), asked(request, "video_id"))
    order = "pk" if tab == Annotation.Status.IN_REVIEW else "-pk"
    page = page_of(request, annotations.in_full(found).order_by(order))
    return render(
        request, "tagging/review.html", {"page": page, "tabs": TABS, "tab": tab, "waiting": waiting}
    )


@campaign_page(Role.REVIEWER)
def next_to_review(request: CampaignRequest, campaign: Campaign, after: int) -> HttpResponse:
    """The next in the sample. Where none is drawn, the next older annotation that nobody has reviewed."""
    waiting = quality.to_review(request.member)
    following = waiting.filter(pk__gt=after).first() or waiting.exclude(pk=after).first()
    if following is None and not campaign.review_share:
        unsampled = quality.to_review(request.member, Annotation.Status.SUBMITTED)
        following = unsampled.filter(pk__lt=after).last()
    if following is None:
        return redirect("review", campaign.slug)
    return redirect("review-annotation", campaign.slug, following.pk)


@campaign_page(Role.REVIEWER)
def judge(request: CampaignRequest, campaign: Campaign, id: int) -> HttpResponse:
    annotation = annotations.with_history(campaign.annotations.all(), id)
    is_admin = request.member.has_any(Role.ADMIN)
    context = annotation_context(request, annotation) | {
        "others": annotations.in_full(annotation.video.annotations.exclude(pk=id)).order_by("pk"),
        "waiting": quality.to_review(request.member).count(),
        "is_admin": is_admin,
        "can_judge": annotation.status in Annotation.IN_USE
        and (is_admin or annotation.annotator_id != request.member.user_id),
        "entries": annotation.ledger.order_by("pk") if is_admin else None,
    }
    return render(request, "tagging/judge.html", context)
