from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotation.models.accounts import Token, digest


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        try:
            token = Token.objects.select_related("user").get(digest=digest(key), user__is_active=True)
        except Token.DoesNotExist:
            raise AuthenticationFailed("This token is unknown or has been revoked.") from None
        return token.user, token
