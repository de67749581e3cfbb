import json
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from typing import Any

from django.db import models

from annotation.errors import Refusal
from annotation.management.base import TagworthCommand
from annotation.models.campaigns import Campaign
from annotation.selectors.campaigns import campaign_named
from annotation.services import campaigns


def _option(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def _or_none(text: str) -> str | None:
    return None if text.lower() == "none" else text


def _how_to_parse(field: Any) -> dict[str, Any]:
    if isinstance(field, models.BooleanField):
        return {"action": BooleanOptionalAction}
    if isinstance(field, models.JSONField):
        return {"type": json.loads, "metavar": "JSON"}
    if isinstance(field, models.CharField | models.TextField):
        return {"metavar": "TEXT"}
    placeholder = "N" if isinstance(field, models.IntegerField) else "X"
    return {"type": _or_none, "metavar": f"{placeholder}|none" if field.null else placeholder}


class Command(TagworthCommand):
    help = "Change a campaign's settings, and print them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign")
        for setting in campaigns.SETTINGS:
            field: Any = Campaign._meta.get_field(setting)
            parser.add_argument(
                _option(setting), default=SUPPRESS, help=field.help_text, **_how_to_parse(field)
            )
        state = parser.add_mutually_exclusive_group()
        for option, value, effect in [
            ("--pause", Campaign.State.PAUSED, "Stop giving out videos."),
            ("--resume", Campaign.State.OPEN, "Give out videos again."),
        ]:
            state.add_argument(option, dest="state", action="store_const", const=value, help=effect)

    def handle(self, *args: Any, **options: Any) -> None:
        wanted = {setting: options[setting] for setting in campaigns.SETTINGS if setting in options}
        campaign = campaigns.configure(campaign_named(options["campaign"]), wanted)
        if options["state"]:
            campaign = campaigns.set_state(campaign, options["state"], actor=None)
        for setting in ("state", *(wanted or campaigns.SETTINGS)):
            self.stdout.write(f"{setting:<22} {campaigns.show_setting(getattr(campaign, setting))}")

    def describe(self, refusal: Refusal) -> str:
        return f"{_option(refusal.field)}: {refusal.detail}" if refusal.field else refusal.detail
