"""Store a small installation of this release: python -m tests.stack.stored.make VERSION

It is never made again, since later versions must open it as it was.
"""

import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import django
import numpy as np
from PIL import Image

from tests.support.holdings import CAMPAIGN, holdings
from tests.support.installation import Installation
from tests.support.servers import wait_for
from tests.support.synthetic import Shape, generate, write_folder

VIDEOS = 30
SETTINGS = "--batch-size 4 --evaluation-size 10 --cost-per-video 0.07 --max-spend 5 --review-share 0.5"


def write_catalogue(folder):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.support.videos import HEIGHT, WIDTH, write_video

    write_folder(generate(Shape(VIDEOS, 20, 300, visual_width=0, tags=12, tags_per_video=3)), folder)
    (folder / "tags.csv").unlink()
    for number, colour in enumerate(np.random.default_rng(0).integers(255, size=(VIDEOS, 3)).tolist()):
        still = Image.new("RGB", (WIDTH, HEIGHT), tuple(colour))
        write_video(folder / f"v{number}.{'avi' if number % 2 else 'mp4'}", draw=lambda _, still=still: still)


def fill(site, folder):
    """Videos come by upload, so that they lie inside the installation."""
    write_catalogue(folder)
    encoders = "--visual-encoder stylistic --text-encoder hashed"
    site.run("import_data", CAMPAIGN, folder / "viewers.csv", *encoders.split())
    site.run("configure", CAMPAIGN, *SETTINGS.split())
    [admin] = site.clients(CAMPAIGN, "admin", 1)

    def post(path, **body):
        response = admin.post(f"campaigns/{CAMPAIGN}/{path}", **body)
        response.raise_for_status()
        return response.json()

    def settle():
        def busy(state):
            return admin.results(f"campaigns/{CAMPAIGN}/jobs/?state={state}")

        wait_for(lambda: not (busy("queued") or busy("running") or busy("queued")), "the jobs")

    with site.serve():
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            post("uploads/", data={"name": path.relative_to(folder)}, files={"file": path.read_bytes()})
        post("imports/", json={})
        settle()
        for turn in range(18):
            claim = post("claims/")
            for given in (["cat"], [f"tag {turn % 3}", "Été"]):
                admin.post(f"claims/{claim['id']}/annotation/", json={"tags": given}).raise_for_status()
            settle()
        token = admin.headers["Authorization"].split()[1]
        return {"token": token, "holdings": holdings(admin)}


def main():
    target = Path(__file__).parent / sys.argv[1]
    target.mkdir()
    with TemporaryDirectory() as scratch:
        site = Installation(scratch)
        expected = fill(site, Path(scratch, "clips"))
        site.run("backup", Path(scratch, "backup.zip"))
        shutil.copyfile(Path(scratch, "backup.zip"), target / "backup.zip")
        data = Path(site.env["TAGWORTH_DATA"])
        with ZipFile(target / "data.zip", "w", ZIP_DEFLATED) as archive:
            for path in [*data.glob("tagworth.sqlite3*"), *data.glob("files/**/*")]:
                archive.write(path, path.relative_to(data))
        with ZipFile(target / "expected.zip", "w", ZIP_DEFLATED) as archive:
            archive.writestr("expected.json", json.dumps(expected))


if __name__ == "__main__":
    main()
