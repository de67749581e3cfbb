from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotation.management.base import TagworthCommand
from annotation.models.campaigns import Role
from annotation.selectors.campaigns import campaign_named
from annotation.services import accounts, members


class Command(TagworthCommand):
    help = "Give someone a role in a campaign. A new account gets a random password, which is printed once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--campaign", required=True)
        parser.add_argument(
            "--role", required=True, action="append", choices=Role.values, help="May be repeated."
        )
        parser.add_argument("--token", action="store_true", help="Print a new API token as the last line.")
        parser.add_argument(
            "--reset-password", action="store_true", help="Give an existing account a new password."
        )

    @transaction.atomic
    def handle(self, *args: Any, name: str, role: list[str], token: bool, **options: Any) -> None:
        campaign = campaign_named(options["campaign"])
        user, password = User.objects.filter(username__iexact=name).first(), None
        if user is None:
            password = None if role == [Role.SERVICE] else accounts.new_password()
            user = accounts.create_user(name, password)
        elif options["reset_password"]:
            accounts.set_password(user, password := accounts.new_password())
        member = members.add_roles(campaign, user, role)
        self.stdout.write(f"{user.username} is {' and '.join(member.roles)} in {campaign.slug}.")
        if password:
            self.stdout.write(f"Password: {password}")
        if token:
            self.stdout.write(f"API token:\n{accounts.issue_token(user, 'Command line')[1]}")
