"""Plans and renders one short clip: a coloured subject that moves through one place or two."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import av
from PIL import Image, ImageOps

from annotation.demo.scenery import HEIGHT, LENGTH, SETTINGS, VARIANTS, WIDTH, backdrop
from annotation.demo.subjects import COLOURS, POSES, SIDE, SUBJECTS, sprite

RATE = 20
SPEEDS = {"slow": 20, "fast": 340, "bouncing": 100, "spinning": 60}  # pixels a second
LEVELS = {"land": 142, "water": 146, "air": 50}
SHARE_WITH_CUT = 0.25
ENCODER_OPTIONS = {"preset": "ultrafast", "crf": "25", "g": str(2 * RATE), "threads": "1"}


@dataclass(frozen=True)
class Clip:
    subject: str
    colour: str
    settings: tuple[str, ...]
    motion: str
    frames: int
    seed: int

    @classmethod
    def draw(cls, random: Random) -> "Clip":
        shots = 2 if random.random() < SHARE_WITH_CUT else 1
        return cls(
            subject=random.choice(list(SUBJECTS)),
            colour=random.choice(list(COLOURS)),
            settings=tuple(random.sample(list(SETTINGS), shots)),
            motion=random.choice(list(SPEEDS)),
            frames=round(RATE * shots * random.triangular(2, 7, 2.5)),
            seed=random.getrandbits(32),
        )

    @property
    def tags(self) -> list[str]:
        return [self.subject, self.colour, *self.settings, self.motion]

    def render(self, path: Path) -> None:
        with av.open(path, "w", "mp4", {"movflags": "+faststart"}) as output:
            stream = output.add_stream("libx264", RATE, ENCODER_OPTIONS, width=WIDTH, height=HEIGHT)
            converter = av.video.reformatter.VideoReformatter()
            random = Random(self.seed)
            for setting in self.settings:
                for picture in self._shot(setting, self.frames // len(self.settings), random):
                    frame = av.VideoFrame.from_bytes(picture.tobytes("raw", "RGBX"), WIDTH, HEIGHT)
                    output.mux(stream.encode(converter.reformat(frame, format="yuv420p", threads=1)))
            output.mux(stream.encode(None))

    def _shot(self, setting: str, frames: int, random: Random) -> Iterator[Image.Image]:
        home = SUBJECTS[self.subject][1]
        scenery = backdrop(setting, random.randrange(VARIANTS), home == "water")
        start, heading = random.randrange(LENGTH), random.choice((-1, 1))
        poses = [sprite(self.subject, self.colour, pose) for pose in range(POSES)]
        poses = poses if heading > 0 else [ImageOps.mirror(pose) for pose in poses]
        for index in range(frames):
            time = index / RATE
            left = round(start + heading * SPEEDS[self.motion] * time) % LENGTH
            picture = scenery.crop((left, 0, left + WIDTH, HEIGHT))
            figure = poses[index // (3 if self.motion == "slow" else 1) % POSES]
            x = (WIDTH - SIDE) / 2 + heading * 150 * (index / frames - 0.5)
            y = LEVELS[home] + (0 if home == "land" else 4 * math.sin(2.5 * time))
            if self.motion == "bouncing":
                y -= 70 * abs(math.sin(4 * time)) - (30 if home == "air" else 0)
            if self.motion == "spinning":
                figure = figure.rotate(-heading * 240 * time, Image.Resampling.BILINEAR, expand=True)
            inset = (figure.width - SIDE) / 2
            picture.paste(figure, (round(x - inset), round(y - inset)), figure)
            yield picture
