import os
import sys

from django.conf import settings
from django.core.management import BaseCommand

PARALLEL = ("--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal")


class Command(BaseCommand):
    help = "Run the tests. Further arguments go to pytest."

    def run_from_argv(self, argv: list[str]) -> None:
        if settings.INSTALLED:
            sys.exit("The tests run from a checkout, with ./run test.")
        os.chdir(settings.ASSET_DIR)
        del os.environ["DJANGO_SETTINGS_MODULE"]
        os.execv(sys.executable, [sys.executable, "-m", "pytest", *PARALLEL, *argv[2:]])
