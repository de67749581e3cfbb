from django.urls import include, path

from annotation.pages.tagging import annotator

pages = [
    path("tag/", annotator.tag_videos, name="workbench"),
]
urlpatterns = [path("c/<slug:slug>/", include(pages))]
