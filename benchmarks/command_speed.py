"""Each command's time, with its start, on a campaign that has finished rounds.

The campaign is given as for `benchmarks.page_speed`, and is changed: it gains a viewer who has watched 50,000
videos, or all of them if there are fewer, and the jobs that follow from that are timed too.
"""

import argparse
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.installation import Installation

WRITE_LOG = """
import csv
from annotation.models.catalogue import Video
ids = Video.objects.filter(campaign__slug={slug!r}).order_by("?").values_list("external_id", flat=True)
with open({path!r}, "w") as file:
    csv.writer(file).writerows([("user_id", "video_id"), *(("heavy", video) for video in ids[:50_000])])
"""
RUN_JOB = """
from annotation.models.campaigns import Campaign
from annotation.services import job_runner, jobs
campaign = Campaign.objects.get(slug={slug!r})
jobs.enqueue(campaign, {kind!r})
job_runner.work(campaign=campaign, kind={kind!r})
assert not campaign.jobs.exclude(error="").exists()
"""


@contextmanager
def timed(name):
    began = time.perf_counter()
    yield
    print(f"{name:42}{time.perf_counter() - began:7.1f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("campaign", type=lambda text: text.rsplit(":", 1))
    parser.add_argument("--folder", type=Path, help="also time the commands that read a folder, on this one")
    args = parser.parse_args()
    data, slug = args.campaign
    with TemporaryDirectory() as name:
        scratch = Path(name)
        site, log = Installation(scratch, TAGWORTH_DATA=data), scratch / "records.csv"
        site.python(WRITE_LOG.format(slug=slug, path=str(log)))

        def run(*commands):
            for label, *arguments in commands:
                with timed(label):
                    site.run(label.split()[0], *arguments)

        if args.folder:
            quick = ["--rounds", "2", "--text-encoder", "hashed", "--out", scratch / "simulation"]
            run(["simulate (two rounds)", args.folder, *quick], ["relevance", args.folder])
        run(
            ["help"],
            ["add_user", f"timed-{time.time_ns()}", "--campaign", slug, "--role", "analyst"],
            ["configure (new prices)", slug, "--cost-per-minute", "0.5"],
            ["import_data (one viewer)", slug, log],
        )
        for kind in ("round", "suggestions", "serving"):
            with timed(f"the {kind} job, in a new process"):
                site.python(RUN_JOB.format(slug=slug, kind=kind))
        run(
            ["export_data (the queue)", slug, scratch / "queue", "--table", "queue"],
            ["export_data", slug, scratch / "export"],
            ["export_recommendations", slug, scratch / "top.csv"],
            *(
                [f"export_recommendations ({kind})", slug, scratch / "top.csv", "--kind", kind]
                for kind in ("similar", "likely-viewers")
            ),
            ["backup", scratch / "backup.zip"],
        )
        with timed("restore"):
            Installation(scratch / "restored").run("restore", scratch / "backup.zip")
        with ExitStack() as serving, timed("serve, until it is ready"):
            serving.enter_context(site.serve())


if __name__ == "__main__":
    main()
