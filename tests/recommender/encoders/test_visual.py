import subprocess
import sys

import numpy as np
import pytest
from PIL import ImageChops

from annotation.demo.clips import Clip
from annotation.media.frames import sample_frames
from recommender.encoders import visual_encoder
from recommender.encoders.keyframes import choose_key_frames
from recommender.encoders.weights import WeightsUnavailable, load_pretrained
from tests.support.videos import picture


def load_or_skip(name):
    try:
        return visual_encoder(name)
    except WeightsUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    """One frame each of a car, a balloon and another car."""
    path = tmp_path_factory.mktemp("scenes") / "clip.mp4"
    frames = []
    for seed, (subject, setting) in enumerate([("car", "city"), ("balloon", "snow"), ("car", "city")]):
        Clip(subject, "red", (setting,), "slow", frames=2, seed=seed).render(path)
        frames.append(sample_frames(path, [0], 256))
    return frames


def stylistic_view(draw):
    encoder = visual_encoder("stylistic")
    return encoder.encode([np.stack([np.asarray(draw(time)) for time in encoder.request(4).times])])[0]


def test_a_still_video_needs_one_frame_and_each_shot_counts_by_its_length():
    shots = np.uint8([np.full((8, 8, 3), grey) for grey in [0] * 6 + [255] * 3 + [0]])
    assert len(choose_key_frames(shots[:6])[0]) == 1
    chosen, shares = choose_key_frames(shots)
    assert (shots[chosen, 0, 0, 0].tolist(), shares.tolist()) == ([0, 255], pytest.approx([0.7, 0.3]))


def test_stylistic_tells_colour_light_motion_and_cuts_apart():
    still = picture(0)
    dark = still.point(lambda value: value // 4)
    views = [
        stylistic_view(draw)
        for draw in (
            lambda time: still,
            lambda time: still.convert("L").convert("RGB"),
            lambda time: dark,
            lambda time: ImageChops.offset(still, round(time * 20), 0),
            lambda time: still if int(time) % 2 else dark,
        )
    ]
    plain, grey, dim, moving, cut = (view.pooled for view in views)
    assert min(np.linalg.norm(plain - other) for other in (grey, dim, moving)) > 0.3
    assert np.linalg.norm(cut - (plain + dim) / 2) > 0.3


def test_stylistic_needs_no_torch():
    code = "import sys, recommender.encoders.stylistic; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name, width", [("siglip", 768), ("dinov2", 384), ("inception", 2048)])
def test_a_pretrained_encoder_puts_like_scenes_together(scenes, name, width):
    pooled = np.stack([video.pooled for video in load_or_skip(name).encode(scenes)])
    pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
    assert pooled.shape == (3, width)
    assert pooled[0] @ pooled[2] > pooled[0] @ pooled[1] + 0.1


def test_siglip_matches_tags_to_videos_without_training(scenes):
    videos = load_or_skip("siglip").encode(scenes[:2])
    from recommender.encoders.siglip import embed_tags

    fit = np.stack([video.pooled for video in videos]) @ embed_tags(["cat", "balloon", "car"]).T
    assert fit.argmax(axis=1).tolist() == [2, 1]


def test_a_local_folder_of_weights_comes_before_the_hub(tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    monkeypatch.setenv("TAGWORTH_WEIGHTS", str(tmp_path))
    assert load_pretrained(lambda source: source, "maker/model") == str(tmp_path / "model")
