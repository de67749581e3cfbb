from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from annotation.errors import Conflict, Invalid
from annotation.models.campaigns import Member, Role
from annotation.services import accounts, audit


def change(request: HttpRequest, user: User, current_password: str, password: str) -> None:
    # Checked as a sign-in is, so that wrong guesses are throttled too.
    if authenticate(request, username=user.username, password=current_password) != user:
        raise Invalid("That is not your current password.", field="current_password")
    accounts.set_password(user, password)


def reset_path(member: Member, actor: User) -> str:
    user = member.user
    # Whoever holds the link can become this user, so it must give the admin nothing new.
    administered = {own.campaign_id for own in actor.memberships.all() if own.has_any(Role.ADMIN)}
    reaches_further = user.is_superuser or user.memberships.exclude(campaign__in=administered).exists()
    if reaches_further and not actor.is_superuser:
        raise Conflict(
            f"{user.username} has rights outside your campaigns. "
            "Only the installation's owner can reset their password."
        )
    audit.record(member.campaign, actor, "password_reset", f"Made a password reset link for {user.username}")
    account = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password-reset", args=[account, default_token_generator.make_token(user)])
