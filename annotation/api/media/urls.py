from django.urls import path

from annotation.api.media import files

urlpatterns = [
    path("campaigns/<slug:slug>/media/", files.MediaProgress.as_view(), name="media"),
    path("campaigns/<slug:slug>/media/failures/", files.MediaFailures.as_view(), name="media-failures"),
    path("campaigns/<slug:slug>/media/retry/", files.MediaRetry.as_view(), name="media-retry"),
]
