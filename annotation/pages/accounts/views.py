from typing import Any, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse_lazy
from django.views.decorators.http import require_safe

from annotation.models.accounts import Token


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(single_sign_on=bool(settings.OIDC_RP_CLIENT_ID), **context)


class PasswordReset(PasswordResetConfirmView):
    template_name = "accounts/password_reset.html"
    post_reset_login = True
    post_reset_login_backend = settings.PASSWORD_BACKEND
    success_url = reverse_lazy("home")


@require_safe
def account(request: HttpRequest) -> HttpResponse:
    tokens = Token.objects.filter(user=cast(User, request.user)).order_by("-pk")
    return render(request, "accounts/account.html", {"tokens": tokens})
