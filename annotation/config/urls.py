from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("annotation.api.urls")),
    path("", include("annotation.pages.urls")),
]

handler400 = "annotation.pages.errors.bad_request"
handler404 = "annotation.pages.errors.not_found"
handler500 = "annotation.pages.errors.server_error"
