from django.urls import path

from annotation.api.accounts import passwords, tokens

urlpatterns = [
    path("account/password/", passwords.OwnPassword.as_view(), name="own-password"),
    path("account/tokens/", tokens.Tokens.as_view(), name="tokens"),
    path("account/tokens/<int:id>/", tokens.OneToken.as_view(), name="token"),
    path(
        "campaigns/<slug:slug>/members/<int:id>/password-reset/",
        passwords.MemberPasswordReset.as_view(),
        name="member-password-reset",
    ),
]
