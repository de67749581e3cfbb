import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.config.settings")
    execute_from_command_line(["tagworth", *sys.argv[1:]])
