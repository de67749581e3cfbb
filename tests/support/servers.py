"""Private PostgreSQL, Redis, S3 and HTTP servers on loopback, for tests and benchmarks."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer
from pathlib import Path
from uuid import uuid4

import boto3
import psutil
import psycopg


class NotInstalled(Exception):
    pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what, seconds=180):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(0.1)
    return value


def find_program(name, *folders):
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    if (found := shutil.which(name, path=path)) is None:
        raise NotInstalled(f"{name} is not installed")
    return found


class Server:
    """A process with a port and a folder of its own, which it keeps over restarts."""

    user = None
    stop_signal = signal.SIGTERM

    def __init__(self, parent=None):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="tagworth-server-", dir=parent))
        self.process = None

    def command(self):
        raise NotImplementedError

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), stdout=log, stderr=log, user=self.user, cwd=self.folder
            )
        wait_for(lambda: self.process.poll() is not None or self.is_ready(), type(self).__name__)
        assert self.process.poll() is None, (self.folder / "log").read_text()
        return self

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait(60)

    def close(self):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()


class Postgres(Server):
    # It refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    stop_signal = signal.SIGINT

    def command(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        initdb, data = Path(find_program("initdb", *debian)), self.folder / "data"
        if not data.exists():
            if self.user:
                shutil.chown(self.folder, self.user)
            setup = [
                initdb,
                "-D",
                data,
                "-U",
                "tagworth",
                "-A",
                "trust",
                "-E",
                "UTF8",
                "--no-locale",
                "--no-sync",
            ]
            subprocess.run(setup, check=True, capture_output=True, user=self.user, cwd=self.folder)
        return [initdb.with_name("postgres"), "-D", data, "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(60)

    def url(self, database):
        return f"postgresql://tagworth@127.0.0.1:{self.port}/{database}"

    def is_ready(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        name = f"db_{uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Server):
    def command(self):
        return [find_program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"


class S3(Server):
    """SeaweedFS, which checks signatures as a cloud's store does."""

    KEY, SECRET, BUCKET = "tagworth", "only-for-tests", "tagworth"
    stop_signal = signal.SIGKILL

    def command(self):
        identity = {"name": "tagworth", "credentials": [{"accessKey": self.KEY, "secretKey": self.SECRET}]}
        identity["actions"] = ["Admin", "Read", "Write", "List"]
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = {
            f"{part}.port{kind}": free_port()
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        }
        options = ports | {"s3.port": self.port, "s3.config": "s3.json", "ip": "127.0.0.1", "dir": "."}
        options |= {
            "ip.bind": "127.0.0.1",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 100,
            "master.telemetry": "false",
        }
        return [
            find_program("weed"),
            "server",
            "-s3",
            *(f"-{name}={value}" for name, value in options.items()),
        ]

    def start(self):
        super().start()
        keys = {"aws_access_key_id": self.KEY, "aws_secret_access_key": self.SECRET}
        self.client = boto3.client("s3", "us-east-1", endpoint_url=f"http://127.0.0.1:{self.port}", **keys)
        self.client.create_bucket(Bucket=self.BUCKET)
        return self

    @property
    def env(self):
        return {
            "TAGWORTH_S3_BUCKET": self.BUCKET,
            "TAGWORTH_S3_ENDPOINT": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@contextmanager
def http_server(handler):
    """Yields its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def descendants(pid):
    """For each process that `pid` started, directly or not: its command line."""
    found = {}
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found[child] = " ".join(child.cmdline())
    return found


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
