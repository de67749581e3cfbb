"""A warm live round, against one record-by-record epoch and scoring pass of the paper's network.

Each FOLDER comes from `python -m benchmarks.generate`. It is imported into a new installation with the
default settings and no tags. A real worker runs the rounds, while this script tags the evaluation videos,
1,000 more, and then batches of 100. A round is timed from the batch's last submit to the new queue. The
paper's network is timed on the first folder, and later folders are compared with that one.
"""

import argparse
import os
import subprocess
import threading
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import django
import numpy as np
import pyarrow.csv

from tests.support.installation import MANAGE, Installation

BATCH = 100


class Worker:
    """The rounds worker, and the most memory that it has held outside mapped files."""

    def __init__(self, installation):
        self.process = subprocess.Popen([*MANAGE, "worker", "rounds"], env=installation.env)
        self.peak_bytes = 0
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self):
        while self.process.poll() is None:
            for line in Path(f"/proc/{self.process.pid}/status").read_text().splitlines():
                if line.startswith("RssAnon:"):
                    self.peak_bytes = max(self.peak_bytes, 1024 * int(line.split()[1]))
            time.sleep(0.05)

    def stop(self):
        self.process.terminate()
        self.process.wait()


class Tagging:
    def __init__(self, slug, folder):
        from annotation.models.campaigns import Campaign
        from tests.support.factories import make_member

        self.campaign = Campaign.objects.get(slug=slug)
        self.annotator = make_member(self.campaign)
        table = pyarrow.csv.read_csv(folder / "tags.csv").group_by("video_id").aggregate([("tag", "list")])
        self.rows = {video: row for row, video in enumerate(table["video_id"].to_pylist())}
        self.tags = table["tag_list"]

    def wait_until_idle(self):
        jobs = self.campaign.jobs.filter(kind="round")
        while jobs.filter(state__in=["queued", "running"]).exists():
            time.sleep(0.2)
        if failed := jobs.filter(state="failed").first():
            raise SystemExit(f"A round failed: {failed.error}")
        self.campaign.refresh_from_db()

    def timed_batch(self, count):
        """Seconds from the last of so many submits until the next round's queue can be claimed from."""
        from annotation.services import annotations, claims

        for _ in range(count):
            claim = claims.claim_next(self.annotator)
            tags = self.tags[self.rows[claim.video.external_id]].as_py()
            started = time.perf_counter()
            annotations.submit(claim, tags)
        newer = self.campaign.rounds.filter(pk__gt=self.campaign.active_round_id or 0)
        while not (newer.exists() or self.campaign.jobs.filter(kind="round", state="failed").exists()):
            time.sleep(0.02)
        seconds = time.perf_counter() - started
        self.wait_until_idle()
        finished = self.campaign.active_round
        print(f"  round {finished.number}: {seconds:.2f} s, AUC {finished.auc:.4f}", flush=True)
        return seconds


def live_rounds(installation, slug, folder, initial, repeats):
    from annotation.learning.array_cache import campaign_cache
    from annotation.services import campaigns, evaluation_sets

    installation.run("import_data", slug, folder, "--tags", "ignore")
    tagging, worker = Tagging(slug, folder), Worker(installation)
    campaign = tagging.campaign
    print(f"{campaign.video_count:,} videos and {campaign.record_count:,} records")
    try:
        print("  the first round (loading torch and the text encoder, PCA, captions), then the first tags:")
        tagging.timed_batch(evaluation_sets.planned_size(campaign))
        campaigns.configure(campaign, {"batch_size": initial})
        tagging.timed_batch(initial)
        campaigns.configure(campaign, {"batch_size": BATCH})
        print("  warm rounds:")
        seconds = median([tagging.timed_batch(BATCH) for _ in range(repeats)])
    finally:
        worker.stop()
    cached = sum(path.stat().st_size for path in campaign_cache(campaign.pk).rglob("*.npy"))
    print(f"  median {seconds:.2f} s; the worker's peak {worker.peak_bytes / 1e9:.2f} GB")
    print(f"  beside {cached / 1e9:.2f} GB of memory-mapped reduced views and records")
    return campaign, seconds


def compare_with_scratch(campaign):
    from annotation.learning.inputs import SEED, Inputs
    from recommender.metrics import auc
    from recommender.round import Method, train

    inputs, warm = Inputs.for_active_model(campaign.pk), campaign.active_round
    holdout = inputs.holdout
    scores = holdout.predict(train(inputs.data, Method(), SEED, warm.number), inputs.data)
    scratch = auc(holdout.records.watched, scores, holdout.weights)
    print(f"  AUC warm {warm.auc:.4f}, from scratch {scratch:.4f}, difference {warm.auc - scratch:+.4f}")
    return inputs


def paper_epoch_seconds(inputs):
    """The paper's layers on the full-width view, SGD, 100 steps; each record passes through the mapping."""
    import torch

    from recommender.models.paper import BATCHES, WIDTH, Network

    rng, snapshot = np.random.default_rng(0), inputs.snapshot
    log, tagged = snapshot.log, inputs.data.tagged
    visual = torch.from_numpy(snapshot.features.pooled(snapshot.video_keys))
    # The values of these two do not change the time.
    text, viewers = torch.randn(len(visual), WIDTH), torch.randn(len(snapshot.viewer_keys), WIDTH)
    network = Network(visual.shape[1], rng)
    optimiser = torch.optim.SGD(network.parameters(), 0.01)
    groups = [rng.permutation(np.flatnonzero(tagged[log.video] == kind)) for kind in (True, False)]

    started = time.perf_counter()
    for known, unknown in zip(*(np.array_split(group, BATCHES) for group in groups), strict=True):
        batch = log.select(np.concatenate([known, unknown]))
        mapped, true = network.mapping(visual[batch.video]), text[batch.video[: len(known)]]
        chance = network.classify(torch.cat([true, mapped[len(known) :]]), viewers[batch.viewer])
        loss = (mapped[: len(known)] - true).square().sum() + (
            chance - torch.tensor(batch.watched).float()
        ).square().sum()
        optimiser.zero_grad()
        (loss / len(batch)).backward()
        optimiser.step()
    with torch.no_grad():
        for unknown in np.array_split(groups[1], BATCHES):
            network.classify(network.mapping(visual[log.video[unknown]]), viewers[log.viewer[unknown]])
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--initial", type=int, default=1000, help="videos tagged before the timed batches")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="the TAGWORTH_DATA to fill and leave behind")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        installation = Installation(scratch, TAGWORTH_DATA=str(args.keep or Path(scratch, "data")))
        os.environ.update(
            installation.env,
            DJANGO_SETTINGS_MODULE="annotation.config.settings",
            DATABASE_URL="",
            REDIS_URL="",
        )
        django.setup()
        first = None
        for number, folder in enumerate(args.folders):
            campaign, seconds = live_rounds(
                installation, f"size-{number}", folder, args.initial, args.repeats
            )
            if first is None:
                first, paper = seconds, paper_epoch_seconds(compare_with_scratch(campaign))
                print(f"  the paper's epoch and scoring: {paper:.1f} s, {paper / seconds:.1f}x a warm round")
            else:
                print(f"  {seconds / first:.1f}x the time of the first folder's warm round")


if __name__ == "__main__":
    main()
