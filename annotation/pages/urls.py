from django.urls import include, path

from annotation.pages import home

AREAS = [
    "manage",
    "tagging",
    "analysis",
    "recommendations",
    "media",
    "accounts",
    "data",
    "operations",
]
urlpatterns = [
    path("", home.campaigns, name="home"),
    path("c/<slug:slug>/", home.campaign_start, name="campaign"),
    *(path("", include(f"annotation.pages.{area}.urls")) for area in AREAS),
]
