"""Reading the environment, with errors that name the variable."""

import os
from typing import TypeVar
from zoneinfo import available_timezones

from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T", str, int, float)

ON, OFF = ("1", "true", "yes", "on"), ("0", "false", "no", "off")

names_read: set[str] = set()


def choice(name: str, *allowed: str) -> str:
    """The first is the default."""
    if (value := setting(name, allowed[0]).lower()) not in allowed:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(allowed)}, not “{value}”.")
    return value


def switch(name: str) -> bool:
    return choice(name, *OFF, *ON) in ON


def time_zone(name: str) -> str:
    if (value := setting(name, "UTC")) != "UTC" and value not in available_timezones():
        raise ImproperlyConfigured(f"{name} must be a name such as Europe/Paris, not “{value}”.")
    return value


def setting(name: str, default: T) -> T:
    """Of the default's type. An empty variable counts as not set, as Compose passes them."""
    names_read.add(name)
    if not (text := os.environ.get(name, "").strip()):
        return default
    try:
        value = type(default)(text)
    except ValueError:
        raise ImproperlyConfigured(f"{name} must be a number, not “{text}”.") from None
    if type(value) in (int, float) and not float(value) > 0:
        raise ImproperlyConfigured(f"{name} must be above zero.")
    return value
