"""Tests get an installation of their own. TEST_ON_POSTGRES=1 runs them on a private PostgreSQL."""

import atexit
import os
import shutil
import tempfile

from tests.support.servers import Postgres

for name in list(os.environ):
    if name in ("DATABASE_URL", "REDIS_URL") or (name.startswith("TAGWORTH_") and name != "TAGWORTH_WEIGHTS"):
        del os.environ[name]

os.environ["TAGWORTH_DATA"] = tempfile.mkdtemp(prefix="tagworth-test-")
atexit.register(shutil.rmtree, os.environ["TAGWORTH_DATA"], ignore_errors=True)
# Playwright runs an event loop in the test's thread, which Django mistakes for asynchronous code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
if os.environ.get("TEST_ON_POSTGRES"):
    _postgres = Postgres().start()
    atexit.register(_postgres.close)
    os.environ["DATABASE_URL"] = _postgres.new_database()

from annotation.config.settings import *  # noqa: E402, F403
from annotation.config.settings import DATA_DIR, DATABASES, EMBEDDED_DATABASE  # noqa: E402

DATABASES["default"]["CONN_MAX_AGE"] = 0
if EMBEDDED_DATABASE:
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
