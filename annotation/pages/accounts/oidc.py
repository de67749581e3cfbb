from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from mozilla_django_oidc.auth import OIDCAuthenticationBackend


class VerifiedEmailBackend(OIDCAuthenticationBackend):
    """Signs in the existing account whose name is the address that the provider has verified."""

    def filter_users_by_claims(self, claims: dict[str, Any]) -> QuerySet[User]:
        if claims.get("email_verified") not in (True, "true"):
            return User.objects.none()
        return User.objects.filter(username__iexact=claims["email"])
