"""A whole Tagworth, driven as an operator and a client would: by commands and HTTP."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import requests

from tests.support.servers import free_port, wait_for

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


class Client(requests.Session):
    """Takes paths below /api/v1/."""

    def __init__(self, site, token):
        super().__init__()
        self.site, self.trust_env = site, False
        self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, url, **options):
        whole = url if url.startswith("http") else f"{self.site}/api/v1/{url}"
        return super().request(method, whole, **{"timeout": 180} | options)

    def results(self, url):
        found = []
        while url:
            response = self.get(url)
            assert response.ok, response.text
            page = response.json()
            found, url = found + page["results"], page["next"]
        return found


class Installation:
    program = MANAGE

    def __init__(self, folder, **env):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        own = ("DJANGO_", "DATABASE_URL", "REDIS_URL")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.env = inherited | {"TAGWORTH_DATA": str(self.folder / "data")} | env
        self.log = self.folder / "serve.log"

    def run(self, *arguments):
        """A command's output; it must succeed."""
        done = subprocess.run(
            [*self.program, *map(str, arguments)], env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def python(self, code):
        """What a snippet prints when run with Django set up."""
        return self.run("shell", "--no-imports", "--command", code)

    def clients(self, campaign, role, count):
        """One client each for new users named after the role."""
        tokens = self.python(
            "from annotation.selectors.campaigns import campaign_named\n"
            "from annotation.services import accounts, members\n"
            f"for number in range({count}):\n"
            f"    user = accounts.create_user(f'{campaign}-{role}-{{number}}', None)\n"
            f"    members.add_roles(campaign_named({campaign!r}), user, [{role!r}])\n"
            "    print(accounts.issue_token(user, 'test')[1])"
        )
        return [Client(self.url, token) for token in tokens.split()]

    def is_ready(self, only_web=False):
        try:
            return Client(self.url, "").get(f"{self.url}/healthz{'?only=web' if only_web else ''}").ok
        except requests.ConnectionError:
            return False

    @contextmanager
    def running(self, *command):
        with self.log.open("w") as log:
            process = subprocess.Popen(
                [*self.program, *map(str, command)], env=self.env, stdout=log, stderr=log
            )
        try:
            yield process
        finally:
            process.terminate()
            process.wait(60)

    @contextmanager
    def serve(self, *command):
        with self.running(*command or ["serve"], "--port", self.port) as process:
            wait_for(lambda: process.poll() is not None or self.is_ready("web" in command), "the server", 600)
            assert process.poll() is None, self.log.read_text()
            yield process
