from django.urls import include, path

app_name = "api"

AREAS = [
    "media",
    "accounts",
    "operations",
    "tagging",
]
urlpatterns = [path("", include(f"annotation.api.{area}.urls")) for area in AREAS]
