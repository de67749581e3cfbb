"""Times one media worker and then two, each held to one core, on PostgreSQL and Redis.

python -m benchmarks.media_workers FOLDER [--copies 4] [--encoder stylistic]
"""

import argparse
import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.support.installation import MANAGE, Installation
from tests.support.servers import Postgres, Redis, wait_for

UNFINISHED = "SELECT count(*) FROM annotation_video WHERE media_state <> 'failed' AND NOT has_features"
STEPS_DONE = "SELECT sum((result->>'videos')::int) FROM annotation_job WHERE kind = 'media'"
STEPS_NEEDED = "SELECT count(*) + count(*) FILTER (WHERE has_features) FROM annotation_video"
LIVE_JOBS = "SELECT count(*) FROM annotation_job WHERE kind = 'media' AND state IN ('queued', 'running')"


def take_in(folder: Path, workers: int, encoder: str, postgres: Postgres) -> float:
    with ExitStack() as stack:
        database_url = postgres.new_database()
        scratch = stack.enter_context(TemporaryDirectory())
        site = Installation(scratch, DATABASE_URL=database_url, REDIS_URL=stack.enter_context(Redis()).url)
        site.run("migrate")
        database = stack.enter_context(psycopg.connect(database_url, autocommit=True))

        def number(query: str) -> int:
            return database.execute(query).fetchall()[0][0]

        for core in sorted(os.sched_getaffinity(0))[:workers]:
            worker = subprocess.Popen(["taskset", "-c", str(core), *MANAGE, "worker", "media"], env=site.env)
            stack.callback(worker.wait)
            stack.callback(worker.terminate)
        wait_for(lambda: number("SELECT count(*) FROM annotation_heartbeat") == workers, "the workers")
        site.run("import_data", "videos", folder, "--background", "--visual-encoder", encoder)
        while number(UNFINISHED) or number(LIVE_JOBS):
            time.sleep(0.5)
        assert number(STEPS_DONE) == number(STEPS_NEEDED), "a video was worked on twice"
        return number(
            "SELECT extract(epoch FROM max(finished_at) - min(created_at))::float FROM annotation_job"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=4, help="Import each file under so many names.")
    parser.add_argument("--encoder", default="stylistic")
    options = parser.parse_args()

    with TemporaryDirectory() as folder, Postgres() as postgres:
        files = [(copy, path) for copy in range(options.copies) for path in options.folder.iterdir()]
        for copy, path in files:
            Path(folder, f"{copy}-{path.name}").write_bytes(path.read_bytes())
        one, two = (take_in(Path(folder), workers, options.encoder, postgres) for workers in (1, 2))
    print(f"{len(files)} files: one worker {one:.1f} s, two workers {two:.1f} s, {one / two:.2f}x")


if __name__ == "__main__":
    main()
