from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from annotation.api.operations import metrics, webhooks

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("metrics/", metrics.Metrics.as_view(), name="metrics"),
    path("campaigns/<slug:slug>/webhooks/", webhooks.Webhooks.as_view(), name="webhooks"),
    path("campaigns/<slug:slug>/webhooks/<int:id>/", webhooks.OneWebhook.as_view(), name="webhook"),
    path(
        "campaigns/<slug:slug>/webhooks/<int:id>/test/", webhooks.WebhookTest.as_view(), name="webhook-test"
    ),
]
