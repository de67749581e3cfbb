"""Recommendation requests beside claims, over HTTP on loopback, in one run.

FOLDER comes from `python -m benchmarks.generate`. The requests take turns, each about another video or
viewer. An annotator submits after each claim, so that every claim is a new one; submits are not timed.
"""

import argparse
import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import pyarrow.csv

from benchmarks.viewer_recall import TRAIN
from tests.support.installation import Installation

WARM_UP = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--requests", type=int, default=300)
    args = parser.parse_args()
    records, rng = pyarrow.csv.read_csv(args.folder / "records.csv"), random.Random(0)
    viewers, videos = (records[column].unique().to_pylist() for column in ("user_id", "video_id"))
    seconds = defaultdict(list)

    with TemporaryDirectory() as scratch:
        installation = Installation(scratch)
        installation.run("import_data", "big", args.folder.resolve(), "--tags", "ignore")
        installation.python(TRAIN)
        annotator, service = (installation.clients("big", role, 1)[0] for role in ("annotator", "service"))

        def timed(name, send, path, **options):
            started = time.perf_counter()
            response = send(f"campaigns/big/{path}", **options)
            seconds[name].append(time.perf_counter() - started)
            assert response.ok, response.text
            return response

        with installation.serve("web"):
            model = service.get("campaigns/big/recommendations/model/").json()
            for _ in range(WARM_UP + args.requests):
                claim = timed("claim", annotator.post, "claims/").json()
                annotator.post(f"claims/{claim['id']}/annotation/", json={"tags": ["cat"]}).raise_for_status()
                timed("recommendations", service.get, f"viewers/{rng.choice(viewers)}/recommendations/")
                timed("similar", service.get, f"videos/{rng.choice(videos)}/similar/")
                timed("new viewer", service.post, "recommendations/", json={"watched": rng.sample(videos, 5)})
                timed("likely viewers", service.get, f"videos/{rng.choice(videos)}/likely-viewers/")
            size = len(timed("file", service.get, "recommendations/files/recommendations.csv").content)

    print(f"{model['videos']:,} videos, {model['watches']:,} watches; trained in {model['seconds']:.1f} s")
    print(f"the first request, which loads the model: {seconds['recommendations'][0] * 1000:.0f} ms")
    print(f"the file for all {len(viewers):,} viewers, {size / 1e6:.1f} MB: {seconds.pop('file')[0]:.1f} s")
    claim = median(seconds["claim"][WARM_UP:])
    for name, values in seconds.items():
        middle, slow = median(values[WARM_UP:]), quantiles(values[WARM_UP:], n=20)[-1]
        print(f"  {name:16} median {middle * 1e3:5.1f} ms, p95 {slow * 1e3:5.1f} ms, {middle / claim:.2f}x")


if __name__ == "__main__":
    main()
