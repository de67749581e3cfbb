from django.urls import path

from annotation.pages.operations import health

urlpatterns = [path("healthz", health.healthz, name="healthz")]
