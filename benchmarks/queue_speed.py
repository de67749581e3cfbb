"""Eight clients claim and submit with no think time, on SQLite: alone, then during rounds and an import.

In the first phase no round is due, as none is in Label Studio.
"""

import argparse
import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.import_speed import TAGS
from tests.support.installation import Installation
from tests.support.synthetic import Shape, generate, write_folder

CLIENTS = 8
PHASE_SECONDS = 15


def load(clients, keep_going):
    def work(client):
        log = []

        def post(step, path, body=None):
            began = time.perf_counter()
            response = client.post(path, json=body)
            log.append((step, response.status_code, time.perf_counter() - began))
            return response

        while keep_going():
            if (claim := post("claim", "campaigns/queue/claims/")).ok:
                post("submit", f"claims/{claim.json()['id']}/annotation/", {"tags": random.sample(TAGS, 3)})
        return log

    began = time.perf_counter()
    with ThreadPoolExecutor(len(clients)) as pool:
        log = [entry for own in pool.map(work, clients) for entry in own]
    seconds = time.perf_counter() - began
    times = {step: [1000 * took for name, _, took in log if name == step] for step in ("claim", "submit")}
    return {
        "submits_per_second": round(len(times["submit"]) / seconds, 1),
        "statuses": Counter(status for _, status, _ in log),
    } | {
        f"{step}_ms_p50_p95_max": np.percentile(ms, [50, 95, 100]).round().tolist()
        for step, ms in times.items()
    }


def for_seconds(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


def measure_queue(videos):
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as operator:
        site, tables, more = Installation(scratch), Path(scratch, "tables"), Path(scratch, "more")
        for folder, size in (tables, videos), (more, videos * 2):
            write_folder(generate(Shape(size, size // 10, size * 7 // 2, visual_width=64)), folder)
        site.run("import_data", "queue", tables, "--tags", "ignore", "--text-encoder", "hashed")
        site.run("configure", "queue", "--batch-size", "10000", "--evaluation-size", "0")
        clients, [admin] = site.clients("queue", "annotator", CLIENTS), site.clients("queue", "admin", 1)

        def jobs_are_running():
            return admin.results("campaigns/queue/jobs/?state=running")

        with site.serve():
            time.sleep(6)
            while jobs_are_running():
                time.sleep(1)
            report = {"idle": load(clients, for_seconds(PHASE_SECONDS))}
            admin.patch("campaigns/queue/settings/", json={"batch_size": 100}).raise_for_status()
            report["during_rounds"] = load(clients, for_seconds(2 * PHASE_SECONDS))
            report["rounds"] = len(admin.results("campaigns/queue/rounds/"))
            importing = operator.submit(site.run, "import_data", "queue", more, "--tags", "ignore")
            report["during_import"] = load(clients, lambda: not importing.done())
            importing.result()
    return report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=70_000)
    print(json.dumps(measure_queue(parser.parse_args().videos), indent=1))


if __name__ == "__main__":
    main()
