"""Imports real videos with a small generated log, plays and seeks each in Chromium, and runs a round.

python -m benchmarks.playback FOLDER [--sheet shown.png]
"""

import argparse
import csv
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

from PIL import Image, ImageDraw, ImageOps

from tests.support.browser import chromium
from tests.support.installation import Installation
from tests.support.playback import play_and_seek
from tests.support.servers import wait_for

CELL, COLUMNS = (300, 220), 6
TAGS = ("indoors", "outdoors", "people", "drawn")


def write_log(path: Path, video_ids: list[str]) -> None:
    rng = random.Random(0)
    shown = [(viewer, video) for viewer in range(40) for video in video_ids if rng.random() < 0.5]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(
            [("user_id", "video_id", "watched"), *((*pair, rng.randrange(2)) for pair in shown)]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encoder", default="siglip")
    parser.add_argument("--sheet", type=Path, help="Save what Chromium showed after each seek.")
    options = parser.parse_args()

    with TemporaryDirectory() as scratch:
        site = Installation(scratch)
        write_log(log := Path(scratch, "records.csv"), sorted(path.stem for path in options.folder.iterdir()))
        began = time.perf_counter()
        encoders = ["--visual-encoder", options.encoder, "--text-encoder", "hashed"]
        print(site.run("import_data", "samples", options.folder, log, *encoders))
        print(f"Imported in {time.perf_counter() - began:.0f} s")
        (admin,) = site.clients("samples", "admin", 1)
        cells = []
        with site.serve(), chromium() as browser:
            page = browser.new_page()
            page.goto(f"{site.url}/sign-in/")
            while (response := admin.post("campaigns/samples/claims/")).ok:
                claim = response.json()
                video = claim["video"]
                duration, reached, pixels = play_and_seek(page, urljoin(site.url, video["media_url"]), 0.7)
                assert abs(reached - 0.7 * duration) < 0.05 and abs(duration - video["duration"]) < 0.3, video
                shape = pixels.shape[1] / pixels.shape[0]
                assert abs(shape / (video["width"] / video["height"]) - 1) < 0.01, video
                cells.append(ImageOps.pad(Image.fromarray(pixels), CELL, color="gray"))
                ImageDraw.Draw(cells[-1]).text(
                    (4, 2), video["video_id"], "yellow", stroke_width=1, stroke_fill="black"
                )
                tags = [TAGS[len(cells) % len(TAGS)]]
                admin.post(f"claims/{claim['id']}/annotation/", json={"tags": tags}).raise_for_status()
            print(f"{len(cells)} videos played and sought, each at its stated length and shape")
            rounds = "campaigns/samples/rounds/"
            wait_for(lambda: any(r["queries"] == len(cells) for r in admin.results(rounds)), "the last round")
            print(admin.get("campaigns/samples/media/").json(), admin.results(rounds)[-1], sep="\n")

    if options.sheet:
        sheet = Image.new("RGB", (COLUMNS * CELL[0], -(-len(cells) // COLUMNS) * CELL[1]))
        for index, cell in enumerate(cells):
            sheet.paste(cell, (index % COLUMNS * CELL[0], index // COLUMNS * CELL[1]))
        sheet.save(options.sheet)


if __name__ == "__main__":
    main()
