"""recall@20 of the served recommendations, beside most-popular and a tuned LightFM (WARP).

A fifth of each viewer's watches in FOLDER is held out. The rest is imported into a new installation as a
watches-only log, and the recommendations are read through the API. LightFM is tuned on a validation part
of that same log, by `lightfm_warp.py` in an environment of its own.
"""

import argparse
import csv
import json
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.support.installation import Installation

DEPTH = 20
TRAIN = """
from annotation.models.campaigns import Campaign
from annotation.services.serving import train_first_model
for campaign in Campaign.objects.all():
    train_first_model(campaign)
"""


def split_watches(folder, seed):
    watched, rng = defaultdict(set), np.random.default_rng(seed)
    with (folder / "records.csv").open() as file:
        for row in csv.DictReader(file):
            if row.get("watched", "1") == "1":
                watched[row["user_id"]].add(row["video_id"])
    kept, held_out = {}, {}
    for viewer, videos in sorted(watched.items()):
        shuffled = rng.permutation(sorted(videos)).tolist()
        held_out[viewer], kept[viewer] = shuffled[: len(videos) // 5], shuffled[len(videos) // 5 :]
    return kept, {viewer: set(videos) for viewer, videos in held_out.items() if videos}


def served(installation, folder, log, viewers):
    """With every tag, and with none: a campaign lies between the two."""
    files = [folder / "videos.csv", folder / "features.npz", log]
    installation.run("import_data", "tagged", *files, folder / "tags.csv")
    installation.run("import_data", "untagged", *files)
    installation.python(TRAIN)
    clients = {name: installation.clients(name, "service", 1)[0] for name in ("tagged", "untagged")}
    with installation.serve("web"):
        return {
            f"Tagworth, {name}": {
                viewer: [
                    top["video_id"]
                    for top in client.results(
                        f"campaigns/{name}/viewers/{viewer}/recommendations/?limit={DEPTH}"
                    )
                ]
                for viewer in viewers
            }
            for name, client in clients.items()
        }


def most_popular(kept):
    ranked = [
        video for video, _ in Counter(video for videos in kept.values() for video in videos).most_common()
    ]
    return {
        viewer: [video for video in ranked[: DEPTH + len(own)] if video not in own]
        for viewer, own in kept.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lightfm", required=True, metavar="PYTHON", help="a Python that has lightfm-next")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    kept, held_out = split_watches(args.folder, args.seed)

    with TemporaryDirectory() as scratch:
        log = Path(scratch) / "records.csv"
        with log.open("w", newline="") as file:
            csv.writer(file).writerows([("user_id", "video_id"), *((u, v) for u in kept for v in kept[u])])
        lists = served(Installation(scratch), args.folder.resolve(), log, held_out)
        peer = [args.lightfm, Path(__file__).with_name("lightfm_warp.py"), args.folder, log]
        lists |= json.loads(subprocess.run(peer, stdout=subprocess.PIPE, check=True).stdout)
    lists["most popular"] = most_popular(kept)

    recalls = {
        name: np.array(
            [len(wanted & set(top[viewer][:DEPTH])) / len(wanted) for viewer, wanted in held_out.items()]
        )
        for name, top in lists.items()
    }
    print(f"recall@{DEPTH} over {len(held_out):,} viewers; difference from LightFM ± standard error")
    for name, values in recalls.items():
        gap = values - recalls["LightFM"]
        print(f"  {name:20} {values.mean():.4f}  {gap.mean():+.4f} ± {gap.std() / len(gap) ** 0.5:.4f}")


if __name__ == "__main__":
    main()
