from django.urls import include, path

from annotation.api.tagging import claims, own_work, quality, reviews, vocabulary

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
    path("vocabulary/imports/", vocabulary.VocabularyImports.as_view(), name="vocabulary-imports"),
    path("tags/", vocabulary.Tags.as_view(), name="tags"),
    path("tags/<int:id>/", vocabulary.OneTag.as_view(), name="tag"),
    path("tags/<int:id>/merge/", vocabulary.TagMerge.as_view(), name="tag-merge"),
    path("tags/<int:id>/aliases/", vocabulary.TagAliases.as_view(), name="tag-aliases"),
    path("annotations/", reviews.Annotations.as_view(), name="annotations"),
    path("annotations/<int:id>/", reviews.OneAnnotation.as_view(), name="annotation"),
    path("annotations/<int:id>/review/", reviews.Review.as_view(), name="annotation-review"),
    path("annotations/<int:id>/payment/", reviews.Payment.as_view(), name="annotation-payment"),
    path("annotations/<int:id>/reversal/", reviews.Reversal.as_view(), name="annotation-reversal"),
    path("quality/", quality.QualityReport.as_view(), name="quality"),
    path("flags/", quality.Flags.as_view(), name="flags"),
    path("gold/", quality.GoldVideos.as_view(), name="gold"),
    path("gold/<int:id>/", quality.GoldVideo.as_view(), name="gold-video"),
]
urlpatterns = [
    path("claims/<int:id>/", include(of_claim)),
    path("campaigns/<slug:slug>/", include(of_campaign)),
]
