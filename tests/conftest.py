import os
from contextlib import ExitStack

import pytest
from rest_framework.test import APIClient

from annotation.services import accounts
from annotation.services.sweeper import prepare_embedded_broker
from tests.support.installation import Installation
from tests.support.servers import NotInstalled, Postgres, Redis

pytest_plugins = ["tests.support.browser"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A missing program skips the test that needs it, except in CI, which installs them all."""
    if call.excinfo and call.excinfo.errisinstance(NotInstalled) and not os.environ.get("CI"):
        reason = str(call.excinfo.value)
        call.excinfo = pytest.ExceptionInfo.from_exc_info(
            (pytest.skip.Exception, pytest.skip.Exception(reason, _use_item_location=True), call.excinfo.tb)
        )
    return (yield)


@pytest.fixture(scope="session", autouse=True)
def embedded_broker():
    prepare_embedded_broker()


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path_factory):
    """Row numbers repeat between tests, so files named after them must not outlive one."""
    folder = tmp_path_factory.mktemp("files")
    settings.MEDIA_ROOT, settings.CACHE_DIR = folder / "files", folder / "cache"


@pytest.fixture
def api(db):
    """api(member) is a client with that member's token."""

    def client_for(member):
        return APIClient(headers={"Authorization": f"Bearer {accounts.issue_token(member.user, 'test')[1]}"})

    return client_for


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["embedded", "postgres"])
def any_installation(request, tmp_path):
    """Runs the test on SQLite with the embedded broker, and on PostgreSQL with Redis."""
    with ExitStack() as stack:
        env = {}
        if request.param == "postgres":
            env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
            env["REDIS_URL"] = stack.enter_context(Redis()).url
        yield Installation(tmp_path / "installation", **env)


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "installation")
