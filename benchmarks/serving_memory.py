"""Time and peak memory of training the serving model: the default relevance method and the viewers' tastes.

Generated data of the paper's size times --scale. The full-width features are generated a chunk at a time
and reduced into a memory-mapped file, as a worker keeps them. Memory is what the process holds outside
mapped files (Linux only), and includes the tags, titles and log.
"""

import argparse
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from recommender import fields
from recommender.dataset import no_columns
from recommender.reduction import Reduction
from recommender.relevance.base import Content, Task, watches_of
from recommender.relevance.cowatching import cowatched
from recommender.relevance.index import Index, seen_in
from recommender.relevance.packing import pack
from recommender.saved import dump_arrays
from tests.support import synthetic


def watch_memory(readings):
    while True:
        status = Path("/proc/self/status").read_text()
        readings.append(1024 * int(status.split("RssAnon:")[1].split()[0]))
        time.sleep(0.02)


def reduced_features(world, path):
    reduction, done = Reduction.fit([next(world.visual_chunks())]), 0
    visual = np.lib.format.open_memmap(path, "w+", np.float32, (world.shape.videos, reduction.width))
    for chunk in world.visual_chunks():
        visual[done : (done := done + len(chunk))] = reduction.apply(chunk)
    return visual


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, nargs="+", default=[1, 10])
    readings = []
    threading.Thread(target=watch_memory, args=[readings], daemon=True).start()
    for scale in parser.parse_args().scale:
        shape, rng = synthetic.Shape().scaled(scale), np.random.default_rng(0)
        world = synthetic.generate(shape)
        words = fields.caption_words([" ".join(map(str, title)) for title in world.title_words.tolist()])
        with TemporaryDirectory() as scratch:
            content = Content(reduced_features(world, Path(scratch) / "visual.npy"), world.tags, words)
            readings.clear()
            started = time.process_time()
            watches = watches_of(world.records, shape.viewers, shape.videos)
            lists = cowatched(watches, rng)
            task = Task(content, lists, seen_in(lists, watches), watches)
            size = len(dump_arrays(pack(Index.train(task, no_columns(shape.viewers), rng)[0])))
            print(
                f"{shape.videos:,} videos, {len(task.queries):,} lists: "
                f"{time.process_time() - started:.0f} s of CPU, "
                f"peak {max(readings) / 1e9:.2f} GB, model {size / 1e6:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
