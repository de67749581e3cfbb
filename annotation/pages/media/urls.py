from django.urls import path

from annotation.pages.media import files, status

urlpatterns = [
    path("media/<str:token>/<slug:part>", files.media_file, name="media-file"),
    path("c/<slug:slug>/files/", status.video_files, name="video-files"),
]
