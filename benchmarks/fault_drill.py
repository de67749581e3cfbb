"""Sixteen clients tag while processes die, servers restart and the disk fills; then the books are checked.

The disk is a small in-memory filesystem in a mount namespace of the drill's own, which needs root.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from decimal import Decimal
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import psutil
import requests

from tests.support.installation import Installation
from tests.support.servers import Postgres, Redis, descendants, wait_for
from tests.support.synthetic import Shape, generate, write_folder

CLIENTS = 16
PRICE = Decimal("0.07")
# The budget is topped up by this many queries before each fault, so that it binds all through the drill.
QUERIES_PER_FAULT = 50
IN_NAMESPACE = "DRILL_IN_NAMESPACE"

BOOKS = """
import json
from annotation.models.campaigns import Campaign
campaign = Campaign.objects.get(slug="drill")
print(json.dumps(dict(
    tags=[(a.claim_id, sorted(t.tag.name for t in a.annotation_tags.all()))
          for a in campaign.annotations.prefetch_related("annotation_tags__tag")],
    paid_videos=list(campaign.ledger.values_list("annotation__video", flat=True)),
    amounts=list(campaign.ledger.values_list("amount", flat=True)),
    unpaid=campaign.annotations.filter(status="late").count(),
    queries=campaign.queries, spent=campaign.spent, rounds=campaign.rounds.count(),
), default=str))
"""


def answered(send):
    """Send until the server gives an answer, as the workbench does."""

    def attempt():
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            if (response := send()).status_code < 500:
                return [response]
        time.sleep(0.4)
        return None

    return wait_for(attempt, "an answer")[0]


def write_slow_video(path):
    """One that browsers cannot play, and that takes a moment to transcode."""
    noise = np.random.default_rng(0).integers(0, 255, (360, 640, 3), np.uint8)
    with av.open(path, "w") as output:
        stream = output.add_stream("mpeg4", 25, width=640, height=360)
        for step in range(50):
            output.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(noise, step, 1))))
        output.mux(stream.encode(None))


@contextmanager
def small_disk(folder):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m,mode=755", "drill", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


class Drill:
    def __init__(self, stack, scratch, production, faults):
        self.scratch, self.budget, self.transcodes = scratch, Decimal(0), 0
        self.disk = stack.enter_context(small_disk(scratch / "disk"))
        self.faults = [self.kill_web, self.kill_round_worker, self.kill_media_worker, self.fill_disk]
        env = {"TAGWORTH_JOB_LEASE": "4", "TAGWORTH_DATA": str(self.disk / "data")}
        if production:
            self.postgres, self.redis = stack.enter_context(Postgres(self.disk)), stack.enter_context(Redis())
            env |= {"DATABASE_URL": self.postgres.new_database(), "REDIS_URL": self.redis.url}
            self.faults += [self.restart_redis, self.restart_postgres]
        self.site = Installation(scratch, **env)
        videos = (faults + 2) * QUERIES_PER_FAULT
        write_folder(generate(Shape(videos, 200, 5 * videos, visual_width=16, tags=60)), scratch / "tables")
        write_slow_video(scratch / "slow.avi")
        self.site.run(
            "import_data", "drill", scratch / "tables", "--tags", "ignore", "--text-encoder", "hashed"
        )
        rules = f"--cost-per-video {PRICE} --max-spend 0 --batch-size 20 --evaluation-size 20"
        self.site.run("configure", "drill", *rules.split())
        self.annotators = self.site.clients("drill", "annotator", CLIENTS)
        [self.admin] = self.site.clients("drill", "admin", 1)
        self.server = stack.enter_context(self.site.serve())

    def annotate(self, client, stop):
        acknowledged = {}
        while not stop.wait(random.uniform(0.1, 0.9)):
            claim = answered(lambda: client.post("campaigns/drill/claims/"))
            assert claim.status_code in (201, 409), claim.text
            if claim.ok:
                claim_id, tags = claim.json()["id"], sorted(f"tag {n}" for n in random.sample(range(40), 3))
                done = answered(lambda: client.post(f"claims/{claim_id}/annotation/", json={"tags": tags}))  # noqa: B023
                assert done.ok and claim_id not in acknowledged, done.text
                acknowledged[claim_id] = tags
        return acknowledged

    def read(self, path):
        return answered(lambda: self.admin.get(f"campaigns/drill/{path}")).json()

    def top_up(self):
        self.budget += QUERIES_PER_FAULT * PRICE
        body = {"max_spend": str(self.budget)}
        assert answered(lambda: self.admin.patch("campaigns/drill/settings/", json=body)).ok

    def process(self, command):
        def find():
            return [
                child
                for child, line in descendants(self.server.pid).items()
                if f"management {command}" in line
            ]

        return wait_for(find, command)[0]

    def kill_web(self):
        time.sleep(random.uniform(0.3, 1))
        self.process("web").kill()

    def kill_round_worker(self):
        def running():
            return any(job["kind"] == "round" for job in self.read("jobs/?state=running")["results"])

        worker = self.process("worker rounds")
        wait_for(running, "a round to be running")
        worker.kill()

    def kill_media_worker(self):
        self.transcodes += 1
        video = shutil.copy(self.scratch / "slow.avi", self.scratch / f"slow-{self.transcodes}.avi")
        self.site.run("import_data", "drill", video, "--background")
        worker = self.process("worker media")

        def transcoding():
            with suppress(psutil.NoSuchProcess):
                return any(
                    "playable" in file.path for child in worker.children() for file in child.open_files()
                )

        wait_for(transcoding, "a transcode to be running")
        worker.kill()

    def fill_disk(self):
        ballast = self.disk / "ballast"
        with ballast.open("wb", buffering=0) as file:
            for _ in range(20):
                with suppress(OSError):
                    while file.write(bytes(2**20)):
                        pass
                time.sleep(0.1)
        ballast.unlink()
        # PostgreSQL stops when it cannot write its log; Compose would start it again.
        if hasattr(self, "postgres") and not self.postgres.is_ready():
            self.restart_postgres()

    def restart_redis(self):
        self.redis.process.kill()
        self.redis.process.wait()
        time.sleep(1)
        self.redis.start()

    def restart_postgres(self):
        self.postgres.crash()
        self.postgres.start()

    def caught_up(self):
        """The budget is spent, a round has seen all of it, and every video is playable."""
        paid = self.read("budget/")["paid"]
        rounds = self.read("rounds/?limit=1000")["results"]
        return (
            Decimal(paid["money"]) == self.budget
            and rounds
            and rounds[-1]["queries"] == paid["queries"]
            and self.read("media/")["playable"] == self.transcodes
        )

    def run(self, count):
        stop, struck = threading.Event(), Counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            work = [pool.submit(self.annotate, client, stop) for client in self.annotators]
            try:
                for fault in islice(cycle(self.faults), count):
                    self.top_up()
                    fault()
                    struck[fault.__name__] += 1
                    wait_for(self.caught_up, f"the stack to recover from {fault.__name__}")
            except BaseException:
                state = [self.read(path) for path in ("budget/", "media/")] + self.read("jobs/?limit=8")[
                    "results"
                ]
                print(self.site.log.read_text()[-6000:], *state, sep="\n", file=sys.stderr)
                raise
            finally:
                stop.set()
        acknowledged = [item for done in work for item in done.result().items()]
        books = json.loads(self.site.python(BOOKS))
        assert sorted(map(tuple, books["tags"])) == sorted(acknowledged), "an annotation is lost or doubled"
        assert len(set(books["paid_videos"])) == books["queries"] == len(acknowledged) - books["unpaid"]
        assert sum(map(Decimal, books["amounts"])) == Decimal(books["spent"]) == self.budget
        return {"faults": struck, "annotations": len(acknowledged), "rounds": books["rounds"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=54, help="For each stack.")
    parser.add_argument(
        "--stacks", nargs="+", choices=["embedded", "postgres"], default=["embedded", "postgres"]
    )
    given = parser.parse_args()
    if not os.environ.get(IN_NAMESPACE):
        command = ["unshare", "--mount", sys.executable, "-m", __spec__.name, *sys.argv[1:]]
        os.execvpe("unshare", command, os.environ | {IN_NAMESPACE: "1"})
    for name in given.stacks:
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(TemporaryDirectory()))
            scratch.chmod(0o755)
            began = time.monotonic()
            outcome = Drill(stack, scratch, name == "postgres", given.faults).run(given.faults)
            print(name, json.dumps(outcome | {"seconds": round(time.monotonic() - began)}), flush=True)


if __name__ == "__main__":
    main()
