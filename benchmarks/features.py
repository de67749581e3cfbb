"""Times the visual encoders on a folder of videos, beside decoding every frame and encoding one a second.

python -m benchmarks.features FOLDER [--encoders siglip dinov2 ...] [--compare siglip]
"""

import argparse
import time
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import av
import numpy as np

from annotation.media import UnusableMedia
from annotation.media.display import Display, Renderer
from annotation.media.frames import sample_frames
from annotation.media.isolation import Decoders
from annotation.media.probe import probe
from recommender.encoders import VISUAL_ENCODERS, visual_encoder
from recommender.encoders.image_model import ImageModelEncoder
from recommender.encoders.visual import VideoFeatures, VisualEncoder


def as_tagworth_does(encoder: VisualEncoder, durations: dict[Path, float]) -> list[VideoFeatures]:
    """The steps of a media job, starting its decoder processes included."""
    paths, features = iter(durations), []
    with Decoders() as decoders:

        def frames_of(path: Path) -> np.ndarray:
            asked = encoder.request(durations[path])
            return decoders.call(
                partial(sample_frames, path, asked.times, asked.short_side, asked.slack), 600
            )

        while batch := list(islice(paths, encoder.videos_at_once)):
            features += encoder.encode(list(decoders.threads.map(frames_of, batch)))
    return features


def plainly(encoder: ImageModelEncoder, path: Path) -> VideoFeatures:
    """Decode every frame, and encode the first of each second."""
    frames: list[np.ndarray] = []
    with av.open(path) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        for frame in container.decode(stream):
            if not frames:
                display, start = Display.of(stream, frame), frame.time
                scale = encoder.short_side / min(display.width, display.height)
                renderer = Renderer(display, display.scaled(scale), "rgb24")
            if frame.time - start >= len(frames):
                frames.append(renderer.render(frame).to_ndarray())
    vectors = encoder.embed(frames)
    return VideoFeatures(vectors.mean(axis=0), vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encoders", nargs="+", default=list(VISUAL_ENCODERS), choices=VISUAL_ENCODERS)
    parser.add_argument("--compare", nargs="*", default=["siglip"], choices=["siglip", "dinov2"])
    options = parser.parse_args()

    durations = {}
    for path in sorted(options.folder.iterdir()):
        try:
            durations[path] = probe(path).duration
        except UnusableMedia as reason:
            print(f"{path.name}: {reason}")
    paths = list(durations)
    print(f"{len(paths)} videos, {sum(durations.values()):.0f} s in all")

    for name in options.encoders:
        encoder = visual_encoder(name)
        encoder.encode([sample_frames(paths[0], encoder.request(1).times, 224)])  # pages the weights in
        began = time.perf_counter()
        ours = as_tagworth_does(encoder, durations)
        seconds = time.perf_counter() - began
        hours = seconds / len(paths) * 10_000 / 3600
        print(f"{name}: {seconds:.1f} s, {_frames(ours)} frames, {hours:.1f} hours for 10,000 such videos")
        if name in options.compare and isinstance(encoder, ImageModelEncoder):
            encoder.bf16 = False
            began = time.perf_counter()
            plain = [plainly(encoder, path) for path in paths]
            plain_seconds = time.perf_counter() - began
            cosines = [_cosine(a.pooled, b.pooled) for a, b in zip(ours, plain, strict=True)]
            print(
                f"  plain fp32: {plain_seconds:.1f} s, {_frames(plain)} frames;"
                f" {plain_seconds / seconds:.2f}x; cosine {np.mean(cosines):.3f}, lowest {min(cosines):.3f}"
            )


def _frames(videos: Sequence[VideoFeatures]) -> int:
    return sum(len(video.frames) for video in videos)


def _cosine(a: np.ndarray, b: np.ndarray) -> float:
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


if __name__ == "__main__":
    main()
