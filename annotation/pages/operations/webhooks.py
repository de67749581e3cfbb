from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.models.campaigns import Campaign, Role
from annotation.models.webhooks import Webhook
from annotation.pages.base import campaign_page


@campaign_page(Role.ADMIN)
def webhooks(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    context = {"webhooks": campaign.webhooks.order_by("pk"), "events": Webhook.Event.choices}
    return render(request, "operations/webhooks.html", context)
