from django.urls import include, path

app_name = "api"

AREAS = [
    "manage",
    "analysis",
    "recommendations",
    "media",
    "accounts",
    "operations",
    "data",
    "tagging",
]
urlpatterns = [path("", include(f"annotation.api.{area}.urls")) for area in AREAS]
