"""What Chromium really shows of a video."""

import base64
import io

import numpy as np
from PIL import Image

PLAY_AND_SEEK = """async ([url, share]) => {
  const video = Object.assign(document.createElement("video"), { muted: true, src: url });
  const next = (name) => new Promise((resolve, reject) => {
    video.addEventListener(name, resolve, { once: true });
    video.onerror = () => reject(new Error(video.error.message));
    setTimeout(() => reject(new Error(`no ${name}`)), 60000);
  });
  document.body.append(video);
  await next("loadedmetadata");
  const { duration, videoWidth: width, videoHeight: height } = video;
  await video.play();
  while (video.currentTime < 0.1) await next("timeupdate");
  video.pause();
  // `seeked` can come before the new frame is shown. If none comes, the pixels tell.
  const halfway = (video.currentTime + share * duration) / 2;
  const shown = new Promise((resolve) => {
    const look = (_, frame) =>
      frame.mediaTime > halfway ? resolve() : video.requestVideoFrameCallback(look);
    video.requestVideoFrameCallback(look);
    setTimeout(resolve, 5000);
  });
  video.currentTime = share * duration;
  await Promise.all([next("seeked"), shown]);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(video, 0, 0, width, height);
  video.remove();
  return { duration, time: video.currentTime, picture: canvas.toDataURL().split(",")[1] };
}"""


def play_and_seek(page, url, share):
    """Play, then seek to a share of the length. Returns the length, the time reached and its pixels."""
    seen = page.evaluate(PLAY_AND_SEEK, [url, share])
    picture = Image.open(io.BytesIO(base64.b64decode(seen["picture"]))).convert("RGB")
    return seen["duration"], seen["time"], np.asarray(picture)
