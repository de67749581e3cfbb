from django.urls import path

from annotation.api.tagging import claims

urlpatterns = [
    path("campaigns/<slug:slug>/claims/", claims.Claims.as_view(), name="claims"),
    path("claims/<int:id>/annotation/", claims.ClaimAnnotation.as_view(), name="claim-annotation"),
]
