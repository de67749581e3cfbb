import secrets

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from annotation.errors import Conflict, Invalid
from annotation.models.accounts import Token, digest


def create_user(username: str, password: str | None) -> User:
    """With no password the account works by token only."""
    user = User(username=User.normalize_username(username))
    try:
        User._meta.get_field("username").clean(user.username, user)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), field="username") from None
    if User.objects.filter(username__iexact=user.username).exists():
        raise Conflict(f"The name “{username}” is taken.", field="username")
    set_password(user, password)
    return user


def set_password(user: User, password: str | None) -> None:
    try:
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), field="password") from None
    user.set_password(password)
    user.save()


def new_password() -> str:
    return secrets.token_urlsafe(12)


def issue_token(user: User, name: str) -> tuple[Token, str]:
    """The secret is returned this once; only its hash is kept."""
    secret = f"tw_{secrets.token_urlsafe(32)}"
    return Token.objects.create(user=user, name=name, digest=digest(secret)), secret
