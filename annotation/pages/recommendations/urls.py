from django.urls import path

from annotation.pages.recommendations import views

urlpatterns = [
    path("c/<slug:slug>/recommendations/", views.for_video, name="recommendations"),
    path("c/<slug:slug>/recommendations/viewer/", views.for_viewer, name="recommendations-viewer"),
    path("c/<slug:slug>/recommendations/quality/", views.quality, name="recommendations-quality"),
]
