import os
import sys
from importlib import import_module

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from annotation import __version__
from annotation.management.overview import overview


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.config.settings")
    # Idle threads of torch and numpy spin; two workers that share cores then take several times as long.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    try:
        import_module(os.environ["DJANGO_SETTINGS_MODULE"])
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"Cannot start: {error}")
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            django.setup()
            print(overview())
        case ["version" | "--version"]:
            print(__version__)
        case arguments:
            execute_from_command_line(["tagworth", *arguments])
