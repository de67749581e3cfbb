from django.contrib.auth.models import User
from django.db.models import QuerySet
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotation.models.accounts import Token, digest
from annotation.prepared import prepared


@prepared
def _tokens(hashed: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=hashed, user__is_active=True)


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if not (found := _tokens(digest(key))):
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        return found[0].user, found[0]
