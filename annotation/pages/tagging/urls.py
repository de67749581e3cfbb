from django.urls import include, path

from annotation.pages.tagging import admin, annotator, reviewer

pages = [
    path("tag/", annotator.tag_videos, name="workbench"),
    path("history/", annotator.history, name="history"),
    path("history/<int:id>/", annotator.correct, name="history-annotation"),
    path("review/", reviewer.review, name="review"),
    path("review/after/<int:after>/", reviewer.next_to_review, name="review-next"),
    path("review/<int:id>/", reviewer.judge, name="review-annotation"),
    path("vocabulary/", admin.vocabulary, name="vocabulary"),
    path("vocabulary/<int:id>/", admin.one_tag, name="vocabulary-tag"),
    path("quality/", admin.quality_report, name="quality"),
]
urlpatterns = [path("c/<slug:slug>/", include(pages))]
