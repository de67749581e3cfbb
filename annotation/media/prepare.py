"""Everything that a video needs before it can be tagged: a playable file, a poster and a storyboard."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from annotation.media.convert import make_playable
from annotation.media.frames import sample_frames
from annotation.media.probe import Probe, Treatment

POSTER_SHORT_SIDE = 360
TILE_SIDE = 240
LONG_VIDEO_SECONDS = 120


@dataclass(frozen=True)
class Prepared:
    duration: float
    width: int
    height: int
    format: str
    """Of the file that browsers are given: mp4 or webm."""
    playable: Path | None
    """None where browsers play the original."""
    poster: Path
    storyboard: Path
    """One row of equal tiles: tile i shows the time (i + 0.5) * duration / tiles."""
    tiles: int


def prepare(source: Path, found: Probe, folder: Path) -> Prepared:
    """Write the files into `folder`, or raise `UnusableMedia`. The source is only read."""
    playable = None if found.treatment is Treatment.KEEP else make_playable(source, found, folder)
    tiles = 24 if found.duration > LONG_VIDEO_SECONDS else 12
    step = found.duration / tiles
    short_side = min(POSTER_SHORT_SIDE, found.display.width, found.display.height)
    frames = sample_frames(playable or source, [(i + 0.5) * step for i in range(tiles)], short_side, step / 4)

    poster, storyboard = folder / "poster.jpg", folder / "storyboard.jpg"
    # The frame with most contrast, so not a fade or a blank title card.
    Image.fromarray(frames[frames[:, ::8, ::8].std(axis=(1, 2)).sum(axis=1).argmax()]).save(
        poster, quality=82
    )
    thumbnails = [Image.fromarray(frame) for frame in frames]
    for thumbnail in thumbnails:
        thumbnail.thumbnail((TILE_SIDE, TILE_SIDE))
    Image.fromarray(np.hstack([np.asarray(tile) for tile in thumbnails])).save(storyboard, quality=75)
    return Prepared(
        duration=found.duration,
        width=found.display.width,
        height=found.display.height,
        format=playable.suffix[1:] if playable else found.format,
        playable=playable,
        poster=poster,
        storyboard=storyboard,
        tiles=tiles,
    )
