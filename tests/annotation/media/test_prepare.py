import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from annotation.media import UnusableMedia
from annotation.media.frames import sample_frames
from annotation.media.prepare import prepare
from annotation.media.probe import Treatment, probe
from tests.support.videos import KINDS, SECONDS, picture, time_shown, write_kind, write_sound, write_video

KEPT = {"plain.mp4", "plain.webm", "upside-down.mp4", "anamorphic.mp4"}
REMUXED = {"phone.mov", "surround.mkv", "no-duration.webm", "fragmented.mp4", "broadcast.ts"}
TIMES = [0.55, 1.55, 2.55, 3.55]


def prepared(path):
    folder = path.parent / "made"
    folder.mkdir(exist_ok=True)
    return prepare(path, probe(path), folder)


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_comes_out_upright_in_proportion_and_in_time(tmp_path, name):
    path = write_kind(tmp_path, name)
    original = path.read_bytes()
    made = prepared(path)
    tolerance = 0.45 if name in ("animation.gif", "variable-rate.mkv") else 0.25  # few greys, or few frames

    assert made.duration == pytest.approx(SECONDS, abs=0.25)
    assert probe(path).treatment.value == (
        "keep" if name in KEPT else "remux" if name in REMUXED else "transcode"
    )
    playable = made.playable or path
    assert probe(playable).treatment is Treatment.KEEP
    assert probe(playable).duration == pytest.approx(made.duration, abs=0.25)
    assert [time_shown(f) for f in sample_frames(playable, TIMES, 32)] == pytest.approx(TIMES, abs=tolerance)
    time_shown(np.asarray(Image.open(made.poster)))
    tiles = [time_shown(tile) for tile in np.hsplit(np.asarray(Image.open(made.storyboard)), made.tiles)]
    assert tiles == pytest.approx((np.arange(made.tiles) + 0.5) * SECONDS / made.tiles, abs=tolerance + 0.2)
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    "name", [name for name, kind in KINDS.items() if "sound" in kind and name not in KEPT]
)
def test_a_copy_keeps_the_sound(tmp_path, name):
    with av.open(prepared(write_kind(tmp_path, name)).playable) as copy:
        assert copy.streams.audio[0].codec_context.name == "aac"
        frames = list(copy.decode(audio=0))
    assert frames[0].time == pytest.approx(0, abs=0.25)
    assert sum(frame.samples for frame in frames) / 48_000 == pytest.approx(SECONDS, abs=0.1)
    assert np.abs(frames[20].to_ndarray()).max() > 0.1


def test_a_last_frame_that_is_held_keeps_its_time(tmp_path):
    path = tmp_path / "held.gif"
    picture(0).save(path, save_all=True, append_images=[picture(1)], duration=[500, 3500])
    assert probe(prepared(path).playable).duration == pytest.approx(4, abs=0.15)


def test_a_picture_that_changes_size_midway_is_converted(tmp_path):
    first = write_video(tmp_path / "a.m2v", codec="mpeg2video", rate=25)
    second = write_video(tmp_path / "b.m2v", codec="mpeg2video", rate=25, size=(192, 128))
    (joined := tmp_path / "joined.m2v").write_bytes(first.read_bytes() + second.read_bytes())
    shown = [time_shown(frame) for frame in sample_frames(prepared(joined).playable, [1, 6], 32)]
    assert shown == pytest.approx([1, 2], abs=0.25)


@pytest.mark.parametrize("name", ["long.mp4", "long.mkv", "long.ts"])
def test_frames_far_apart_in_a_long_video_are_the_right_ones(tmp_path, name):
    path = write_video(tmp_path / name, times=[Fraction(index, 5) for index in range(600)])
    times = [0.3, 17.1, 17.5, 62.3, 119.9]
    shown = [time_shown(frame) for frame in sample_frames(path, times, 32)]
    assert shown == pytest.approx([(time - 0.1) % SECONDS for time in times], abs=0.11)


@pytest.mark.parametrize(
    "name, codec, cover",
    [("a.mp3", "libmp3lame", False), ("a.mp3", "libmp3lame", True), ("a.mkv", "ac3", False)],
)
def test_sound_alone_is_refused_as_having_no_video(tmp_path, name, codec, cover):
    with pytest.raises(UnusableMedia, match="no video"):
        probe(write_sound(tmp_path / name, codec, cover))


@pytest.mark.parametrize(
    "name, kind",
    [
        ("index-last.mp4", {}),
        ("index-first.mp4", {"options": {"movflags": "+faststart"}}),
        ("a.mkv", {}),
        ("a.avi", {"codec": "mjpeg", "pixels": "yuvj420p"}),
        ("a.wmv", {"codec": "wmv2", "size": (384, 256)}),
        ("a.flv", {"codec": "flv"}),
    ],
)
def test_a_truncated_file_is_refused(tmp_path, name, kind):
    path = write_video(tmp_path / name, **kind)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(UnusableMedia, match="truncated"):
        probe(path)


def test_a_whole_file_that_overstates_its_length_gets_its_true_one(tmp_path):
    path = write_video(tmp_path / "a.mkv")
    path.write_bytes(path.read_bytes().replace(struct.pack(">d", 4000), struct.pack(">d", 90_000)))
    with av.open(path) as container:
        assert container.duration == 90 * av.time_base
    assert probe(path).duration == pytest.approx(SECONDS)
    assert probe(path).treatment is Treatment.REMUX


def test_what_is_not_a_video_is_refused_with_the_reason(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "page.mp4").write_text("<html>Not found</html>" * 50)
    (tmp_path / "folder.mp4").mkdir()
    picture(0).save(tmp_path / "photo.mp4", "PNG")
    picture(0).save(tmp_path / "still.gif")
    reasons = {
        "empty.mp4": "is empty",
        "page.mp4": "not a video",
        "photo.mp4": "not a video",
        "still.gif": "still picture",
        "folder.mp4": "not that of a file",
        "absent.mp4": "No such file",
    }
    for name, reason in reasons.items():
        with pytest.raises(UnusableMedia, match=reason):
            probe(tmp_path / name)


@pytest.mark.parametrize(
    "name, text",
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nother.ts\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
    ],
)
def test_a_playlist_cannot_open_another_file(tmp_path, name, text):
    write_video(tmp_path / "other.ts")
    (playlist := tmp_path / name).write_text(text)
    with av.open(playlist) as unguarded:
        assert next(unguarded.decode(video=0))
    with pytest.raises(UnusableMedia, match="Playlists"):
        probe(playlist)
