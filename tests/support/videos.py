"""Video files of the kinds that people bring. Shown rightly, all look alike.

Red is at the top left, green at the top right and blue at the bottom left. The last quarter is a
clock: a grey that grows lighter with time.
"""

from fractions import Fraction

import av
import numpy as np
from PIL import Image

from annotation.models.catalogue import Video

WIDTH, HEIGHT, SECONDS = 96, 64, 4
STEADY = [Fraction(index, 10) for index in range(10 * SECONDS)]
UNSTEADY = [Fraction(index, 20) for index in (*range(20), *range(22, 78, 5), 78, 79)]

KINDS = {
    "plain.mp4": {"sound": "aac"},
    "plain.webm": {"codec": "libvpx-vp9", "sound": "libopus"},
    "phone.mov": {"rotation": -90, "sound": "aac"},
    "upside-down.mp4": {"rotation": 180},
    "mirrored.mp4": {"mirror": True},
    "rotated-hevc.mov": {"codec": "libx265", "rotation": 90, "sound": "pcm_s16le"},
    "anamorphic.mp4": {"pixel": 2},
    "anamorphic.avi": {"codec": "mpeg4", "pixel": 2, "sound": "libmp3lame"},
    "odd-size.mkv": {"size": (97, 65), "pixels": "yuv444p"},
    "variable-rate.mkv": {"codec": "mpeg4", "times": UNSTEADY},
    "ten-bit.mp4": {"pixels": "yuv420p10le"},
    "surround.mkv": {"sound": "ac3"},
    "no-duration.webm": {"codec": "libvpx-vp9", "options": {"live": "1"}},
    "fragmented.mp4": {"options": {"movflags": "frag_keyframe+empty_moov"}},
    "broadcast.ts": {"sound": "aac", "start": 100},
    "dvd.mpg": {"codec": "mpeg2video", "rate": 25, "sound": "mp2"},
    "old.flv": {"codec": "flv"},
    "old.wmv": {"codec": "wmv2"},
    "reordered.avi": {},
    "raw.h264": {},
    "animation.gif": {"codec": "gif", "pixels": "rgb8"},
}
CODEC_OPTIONS = {
    "libx264": {"crf": "18", "preset": "veryfast"},
    "libx265": {"x265-params": "log-level=none:crf=16:pools=none", "preset": "ultrafast"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}


def picture(time):
    pixels = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    down, across = HEIGHT // 2, WIDTH // 2
    pixels[:down, :across, 0] = pixels[:down, across:, 1] = pixels[down:, :across, 2] = 255
    pixels[down:, across:] = 20 + 55 * (time % SECONDS)
    return Image.fromarray(pixels)


def time_shown(pixels):
    """The time on a picture's clock, having checked that it is upright and in proportion."""
    height, width = pixels.shape[:2]
    assert abs(width / height - WIDTH / HEIGHT) < 0.04, f"{width} x {height}"
    red, green, blue, clock = (pixels[height * y // 4, width * x // 4, :3] for y in (1, 3) for x in (1, 3))
    assert [int(colour.argmax()) for colour in (red, green, blue)] == [0, 1, 2]
    return (float(np.mean(clock)) - 20) / 55


def write_kind(folder, name):
    return write_video(folder / name, **KINDS[name])


def write_video(
    path,
    *,
    codec="libx264",
    pixels="yuv420p",
    size=(WIDTH, HEIGHT),
    rate=10,
    times=None,
    start=0,
    rotation=0,
    mirror=False,
    pixel=1,
    sound=None,
    options=None,
    draw=picture,
):
    clock = Fraction(1, 20 if times else rate)
    size = (size[0] // pixel, size[1])
    with av.open(path, "w", options=options or {}) as output:
        stream = output.add_stream(codec, rate, CODEC_OPTIONS.get(codec, {}), pix_fmt=pixels, gop_size=10)
        stream.width, stream.height = size[::-1] if rotation % 180 else size
        stream.codec_context.time_base = clock
        stream.codec_context.sample_aspect_ratio = Fraction(pixel)
        if rotation or mirror:
            stream.set_display_rotation(rotation, hflip=mirror)
        audio = sound and output.add_stream(sound, 48_000, layout="mono")
        for time in times or [index * clock for index in range(rate * SECONDS)]:
            stored = draw(float(time)).resize(size).rotate(-rotation, expand=True)
            frame = av.VideoFrame.from_image(stored.transpose(Image.FLIP_LEFT_RIGHT) if mirror else stored)
            frame.pts, frame.time_base = round((start + time) / clock), clock
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
        if audio:
            _write_tone(output, audio, start)
    return path


def write_sound(path, codec="libmp3lame", cover=False):
    with av.open(path, "w") as output:
        audio = output.add_stream(codec, 48_000, layout="mono")
        if cover:
            art = output.add_stream("mjpeg", pix_fmt="yuvj420p", width=WIDTH, height=HEIGHT)
            art.disposition = av.stream.Disposition.attached_pic
            output.mux([*art.encode(av.VideoFrame.from_image(picture(0))), *art.encode(None)])
        _write_tone(output, audio, 0)
    return path


def _write_tone(output, audio, start):
    tone = (0.3 * np.sin(np.arange(48_000 * SECONDS, dtype=np.float32) / 20))[None]
    frame = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
    frame.sample_rate, frame.pts, frame.time_base = 48_000, start * 48_000, Fraction(1, 48_000)
    output.mux([*audio.encode(frame), *audio.encode(None)])


def give_sources(campaign, sources):
    """Give the campaign's videos, in order, a file each, as an import does."""
    videos = list(campaign.videos.order_by("pk"))
    for video, source in zip(videos, sources, strict=False):
        Video.objects.filter(pk=video.pk).update(source=str(source), media_state="pending")
    return videos
