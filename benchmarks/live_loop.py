"""The main job from end to end: import, serve, and answer claims by API from the folder's tags.csv."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.installation import Installation
from tests.support.servers import wait_for


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--budget", type=int, default=1000)
    parser.add_argument("--evaluation-size", type=int, default=200)
    given = parser.parse_args()
    tags = defaultdict(list)
    with (given.folder / "tags.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            tags[row["video_id"]].append(row["tag"])

    with TemporaryDirectory() as scratch:
        site = Installation(scratch)
        site.run(
            "import_data",
            "loop",
            *(given.folder / name for name in ("videos.csv", "records.csv", "features.npz")),
        )
        site.run(
            "configure", "loop", "--max-queries", given.budget, "--evaluation-size", given.evaluation_size
        )
        [client] = site.clients("loop", "admin", 1)

        def rounds():
            return client.results("campaigns/loop/rounds/")

        with site.serve():
            queries = 0
            while (claim := client.post("campaigns/loop/claims/")).ok:
                body = {"tags": tags[claim.json()["video"]["video_id"]]}
                client.post(f"claims/{claim.json()['id']}/annotation/", json=body).raise_for_status()
                queries += 1
                # A script outruns the rounds, which people do not.
                if queries >= given.evaluation_size and (queries - given.evaluation_size) % 100 == 0:
                    wait_for(lambda: any(done["queries"] == queries for done in rounds()), "a round", 600)  # noqa: B023
            print(f"The queue closed after {queries} queries: {claim.json()['code']}")
            print("round queries auc seconds")
            for done in rounds():
                print(
                    done["number"],
                    done["queries"],
                    done["auc"] and round(done["auc"], 4),
                    round(done["seconds"], 1),
                )


if __name__ == "__main__":
    main()
