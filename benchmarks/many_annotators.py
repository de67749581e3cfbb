"""Simulated annotators with think time work against PostgreSQL and Redis, while rounds run."""

import argparse
import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.support.installation import Installation
from tests.support.servers import Postgres, Redis


def annotate(client, until, think):
    """As the workbench does: suggestions and progress are fetched for each video."""
    log = []

    def send(step, method, path, body=None):
        began = time.perf_counter()
        response = client.request(method, path, json=body)
        log.append((step, response.status_code, time.perf_counter() - began))
        return response.json()

    time.sleep(random.uniform(0, think))
    while time.monotonic() < until:
        claim = send("claim", "POST", "campaigns/crowd/claims/")
        send("suggestions", "GET", f"claims/{claim['id']}/suggestions/")
        time.sleep(random.uniform(0.5, 1.5) * think)
        send(
            "submit", "POST", f"claims/{claim['id']}/annotation/", {"tags": [f"tag {random.randrange(200)}"]}
        )
        send("progress", "GET", "campaigns/crowd/my/workbench/")
    return log


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="A campaign to import, such as one from benchmarks.generate."
    )
    parser.add_argument("--annotators", type=int, default=200)
    parser.add_argument("--think", type=float, default=20, help="Mean seconds on one video.")
    parser.add_argument("--seconds", type=int, default=100)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch, Postgres() as postgres, Redis() as redis:
        site = Installation(scratch, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url)
        site.run("import_data", "crowd", given.folder, "--tags", "ignore", "--text-encoder", "hashed")
        clients, [admin] = (
            site.clients("crowd", "annotator", given.annotators),
            site.clients("crowd", "admin", 1),
        )
        with site.serve(), ThreadPoolExecutor(given.annotators) as pool:
            until = time.monotonic() + given.seconds
            log = [
                entry
                for own in pool.map(lambda client: annotate(client, until, given.think), clients)
                for entry in own
            ]
            report = {
                "statuses": Counter(status for _, status, _ in log),
                "queries": admin.get("campaigns/crowd/budget/").json()["paid"]["queries"],
                "rounds": len(admin.results("campaigns/crowd/rounds/")),
                "server_log_lines": len(site.log.read_text().splitlines()),
            }
    for step in ("claim", "suggestions", "submit", "progress"):
        times = [seconds * 1000 for name, _, seconds in log if name == step]
        report[f"{step}_ms_p50_p95"] = np.percentile(times, [50, 95]).round().tolist()
    print(json.dumps(report))
    assert report["statuses"].keys() <= {200, 201}, "some requests failed"


if __name__ == "__main__":
    main()
