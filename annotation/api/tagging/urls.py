from django.urls import include, path

from annotation.api.tagging import claims, own_work, vocabulary

of_claim = [
    path("annotation/", claims.ClaimAnnotation.as_view(), name="claim-annotation"),
    path("renewal/", claims.ClaimRenewal.as_view(), name="claim-renewal"),
    path("release/", claims.ClaimRelease.as_view(), name="claim-release"),
    path("skip/", claims.ClaimSkip.as_view(), name="claim-skip"),
    path("flag/", claims.ClaimFlag.as_view(), name="claim-flag"),
    path("suggestions/", claims.ClaimSuggestions.as_view(), name="claim-suggestions"),
]
of_campaign = [
    path("claims/", claims.Claims.as_view(), name="claims"),
    path("my/skips/", claims.Skips.as_view(), name="my-skips"),
    path("my/workbench/", own_work.Workbench.as_view(), name="my-workbench"),
    path("my/annotations/", own_work.OwnAnnotations.as_view(), name="my-annotations"),
    path("my/annotations/<int:id>/", own_work.OwnAnnotation.as_view(), name="my-annotation"),
    path("vocabulary/", vocabulary.Vocabulary.as_view(), name="vocabulary"),
]
urlpatterns = [
    path("claims/<int:id>/", include(of_claim)),
    path("campaigns/<slug:slug>/", include(of_campaign)),
]
