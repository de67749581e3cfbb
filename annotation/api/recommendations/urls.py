from django.urls import include, path

from annotation.api.recommendations import quality, rankings

of_campaign = [
    path(
        "viewers/<path:user_id>/recommendations/",
        rankings.ViewerRecommendations.as_view(),
        name="viewer-recommendations",
    ),
    path("videos/<path:video_id>/similar/", rankings.SimilarVideos.as_view(), name="similar-videos"),
    path("videos/<path:video_id>/likely-viewers/", rankings.LikelyViewers.as_view(), name="likely-viewers"),
    path("recommendations/", rankings.NewViewerRecommendations.as_view(), name="new-viewer-recommendations"),
    path("recommendations/model/", quality.ModelInUse.as_view(), name="serving-model"),
    path("recommendations/methods/", quality.Methods.as_view(), name="relevance-methods"),
    path(
        "recommendations/files/<slug:kind>.<slug:extension>",
        rankings.RankingFile.as_view(),
        name="recommendation-file",
    ),
]
urlpatterns = [path("campaigns/<slug:slug>/", include(of_campaign))]
