from django.urls import path
from django.views.generic import TemplateView

from annotation.pages.operations import health, webhooks

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("api/docs/", TemplateView.as_view(template_name="operations/api_docs.html"), name="api-docs"),
    path("c/<slug:slug>/webhooks/", webhooks.webhooks, name="webhooks"),
]
