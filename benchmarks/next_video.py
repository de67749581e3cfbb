"""Time from the key that submits to the next video's first frame, and the workbench's JavaScript.

python -m benchmarks.next_video [FOLDER]

FOLDER holds 2 x (--submits + 2) videos or more; without it, the demo's clips are generated.
"""

import argparse
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from annotation.demo.catalogue import generate
from tests.support.browser import PLAYER, chromium, sign_in
from tests.support.installation import Installation

DELAYS_MS = (0, 100)
GOAL_MS, GOAL_BYTES = 150, 150_000

# The page reaches the API through fetch alone.
DELAY_REPLIES = """(() => {
  const fetchNow = fetch;
  window.fetch = async (...request) => {
    const reply = await fetchNow(...request);
    await new Promise((done) => setTimeout(done, %d));
    return reply;
  };
})()"""

# Only a frame that is presented after the key press counts, though the loaded video has one ready before.
WATCH_NEXT_SUBMIT = """(shown) => {
  const before = shown.currentSrc;
  window.nextFrameMs = new Promise((done) => {
    addEventListener("keydown", ({ timeStamp }) => {
      for (const video of document.querySelectorAll("#stage video")) {
        video.requestVideoFrameCallback(function presented(_, { expectedDisplayTime }) {
          if (video.checkVisibility() && video.currentSrc !== before) done(expectedDisplayTime - timeStamp);
          else video.requestVideoFrameCallback(presented);
        });
      }
    }, { once: true, capture: true });
  });
}"""

SCRIPT_BYTES = """performance.getEntriesByType("resource")
  .filter(({ name }) => new URL(name).pathname.endsWith(".js"))
  .reduce((sum, script) => sum + script.decodedBodySize, 0)"""


def measure(browser, site, delay_ms, options):
    name = f"annotator-{delay_ms}"
    printed = site.run("add_user", name, "--campaign", "clips", "--role", "annotator")
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        if delay_ms:
            context.add_init_script(DELAY_REPLIES % delay_ms)
        page, times = context.new_page(), []
        sign_in(page, site.url, name, re.search(r"Password: (\S+)", printed)[1])
        for number in range(options.submits):
            page.get_by_role("combobox", name="Tags").fill(f"tag {number % 7}")
            page.keyboard.press("Enter")
            page.wait_for_timeout(options.think * 1000)
            page.locator(PLAYER).evaluate(WATCH_NEXT_SUBMIT)
            page.keyboard.press("Enter")
            times.append(page.evaluate("nextFrameMs"))
        page.locator("#own-count").get_by_text(str(options.submits), exact=True).wait_for()
        return times, page.evaluate(SCRIPT_BYTES)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--submits", type=int, default=30)
    parser.add_argument("--think", type=float, default=1, help="Seconds spent on each video.")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        site, needed = Installation(scratch), len(DELAYS_MS) * (options.submits + 2)
        if (folder := options.folder) is None:
            generate(folder := Path(scratch, "clips"), needed)
        site.run("import_data", "clips", folder, "--visual-encoder", "stylistic", "--text-encoder", "hashed")
        with site.serve(), chromium() as browser:
            print(f"Goals: a median under {GOAL_MS} ms, and under {GOAL_BYTES:,} bytes.\n")
            print("| Added to each API reply | Median | 90th percentile | JavaScript, uncompressed |")
            print("|---|---|---|---|")
            for delay_ms in DELAYS_MS:
                times, script_bytes = measure(browser, site, delay_ms, options)
                median, high = np.percentile(times, [50, 90])
                print(f"| {delay_ms} ms | {median:.0f} ms | {high:.0f} ms | {script_bytes:,} bytes |")


if __name__ == "__main__":
    main()
