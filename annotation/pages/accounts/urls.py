from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from annotation.pages.accounts import views

urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", views.account, name="account"),
    path("reset/<uidb64>/<token>/", views.PasswordReset.as_view(), name="password-reset"),
]

if settings.OIDC_RP_CLIENT_ID:
    from mozilla_django_oidc import views as oidc

    start = login_not_required(oidc.OIDCAuthenticationRequestView.as_view())
    callback = login_not_required(oidc.OIDCAuthenticationCallbackView.as_view())
    urlpatterns += [
        path("sign-in/oidc/", start, name="single-sign-on"),
        path("sign-in/oidc/callback/", callback, name="oidc_authentication_callback"),
    ]
