"""How fast tables import, and with --folder the time and memory that a whole folder takes.

The videos table holds what each task of the Label Studio peer does: an id, a video's address and three
suggested tags. Each import runs in a process of its own, into an empty campaign. As for the peer, whose
server is already running, rates leave out the start of the process; `command_seconds` includes it.
"""

import argparse
import json
import random
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.installation import Installation
from tests.support.servers import Postgres

TAGS = [
    "music",
    "sport",
    "news",
    "comedy",
    "gaming",
    "cooking",
    "travel",
    "pets",
    "film",
    "science",
    "cars",
    "kids",
]
RECORDS_FOR_EACH_VIDEO = 243_219 / 69_790

IMPORT = """
import json, resource, time
from contextlib import contextmanager
from annotation.services.imports import importing, sources
from annotation.tables.options import Options

locked, held = importing.locked, []

@contextmanager
def timed_lock(campaign_id):
    began = time.perf_counter()
    with locked(campaign_id) as campaign:
        yield campaign
    held.append(time.perf_counter() - began)

importing.locked = timed_lock
began = time.perf_counter()
_, report = importing.import_into("speed", sources.from_paths([{path!r}]), Options(tags={tags!r}))
print(json.dumps(dict(
    seconds=round(time.perf_counter() - began, 2),
    transaction_seconds=round(sum(held), 2),
    peak_megabytes=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    rows=sum(file.rows for file in report.files),
    added=dict((name, tally.added) for name, tally in vars(report.changes).items() if tally.added),
)))
"""


def timed_import(installation: Installation, path: Path, tags: str = "complete") -> dict:
    began = time.perf_counter()
    measured = json.loads(installation.python(IMPORT.format(path=str(path), tags=tags)))
    measured["command_seconds"] = round(time.perf_counter() - began, 2)
    return measured | {"rows_per_second": round(measured["rows"] / measured["seconds"])}


def write_tables(folder: Path, rows: int) -> None:
    rng = random.Random(0)
    with (folder / "videos.csv").open("w") as file:
        file.write("video_id,url,tags\n")
        for row in range(rows):
            file.write(f"{row},https://videos.example/snow.mp4?v={row},{'|'.join(rng.sample(TAGS, 3))}\n")
    with (folder / "records.csv").open("w") as file:
        file.write("user_id,video_id,watched\n")
        for _ in range(round(rows * RECORDS_FOR_EACH_VIDEO)):
            file.write(f"u{rng.randrange(rows // 10 + 1)},{rng.randrange(rows)},{rng.randrange(2)}\n")


def measure_import(rows: int, **env: str) -> dict:
    """`videos` and `records`: each with rows, seconds, rows_per_second and command_seconds."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_tables(folder, rows)
        installation = Installation(folder / "installation", **env)
        installation.run("migrate")
        return {
            "videos": timed_import(installation, folder / "videos.csv", tags="hints"),
            "records": timed_import(installation, folder / "records.csv"),
        }


def measure_folder(folder: Path, **env: str) -> dict:
    with TemporaryDirectory() as scratch:
        installation = Installation(scratch, **env)
        installation.run("migrate")
        return timed_import(installation, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=70_000)
    parser.add_argument("--folder", type=Path, help="Such as one from benchmarks.generate.")
    parser.add_argument("--postgres", action="store_true", help="Use a private PostgreSQL server.")
    given = parser.parse_args()
    with ExitStack() as stack:
        env = {"DATABASE_URL": stack.enter_context(Postgres()).new_database()} if given.postgres else {}
        measured = measure_folder(given.folder, **env) if given.folder else measure_import(given.rows, **env)
    print(json.dumps(measured, indent=1))


if __name__ == "__main__":
    main()
