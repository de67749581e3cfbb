"""Import and claim-and-submit rates beside Label Studio's, in one run.

PEER is the command that measures Label Studio, less its number of tasks.
"""

import argparse
import json
import shlex
import subprocess

from benchmarks.import_speed import measure_import
from benchmarks.queue_speed import measure_queue


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=shlex.split, help='Such as "ENV/bin/python label_studio_peer.py".')
    parser.add_argument("--videos", type=int, default=70_000)
    given = parser.parse_args()
    imports, queue = measure_import(given.videos), measure_queue(given.videos)
    peer = json.loads(subprocess.check_output([*given.peer, str(given.videos), "--skip-delete"]))
    print(json.dumps({"import": imports, "queue": queue, "label_studio": peer}, indent=1))
    rates = {
        "videos imported": (imports["videos"]["rows_per_second"], peer["import"]["tasks_per_s"]),
        "records imported": (imports["records"]["rows_per_second"], peer["import"]["tasks_per_s"]),
        "claims and submits": (queue["idle"]["submits_per_second"], peer["eight_clients"]["submits_per_s"]),
    }
    for name, (ours, theirs) in rates.items():
        print(f"{name} a second: {ours:,} against {theirs:,}, {ours / theirs:.1f}x")


if __name__ == "__main__":
    main()
