import csv
from collections import defaultdict

import numpy as np

from annotation.demo.catalogue import generate
from annotation.demo.clips import Clip
from annotation.demo.subjects import SUBJECTS
from annotation.media.probe import Treatment, probe


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_clips_play_as_they_are_and_a_second_run_renders_only_what_is_missing(tmp_path):
    tags = generate(tmp_path, videos=3)
    clips = [tmp_path / row["path"] for row in rows(tmp_path / "videos.csv")]
    assert {probe(clip).treatment for clip in clips} == {Treatment.KEEP}
    assert len({probe(clip).duration for clip in clips}) == 3

    written, lost = clips[0].stat().st_mtime_ns, clips[1].read_bytes()
    clips[1].unlink()
    assert generate(tmp_path, videos=3) == tags
    assert (clips[0].stat().st_mtime_ns, clips[1].read_bytes()) == (written, lost)


def test_viewers_follow_the_tags_which_titles_do_not_give_away(tmp_path, monkeypatch):
    monkeypatch.setattr(Clip, "render", lambda clip, path: path.touch())
    tags = generate(tmp_path)
    vocabulary = {tag for own in tags.values() for tag in own}
    assert not vocabulary & {word for row in rows(tmp_path / "videos.csv") for word in row["title"].split()}

    watches = defaultdict(list)
    for row in rows(tmp_path / "records.csv"):
        (subject,) = set(tags[row["video_id"]]) & set(SUBJECTS)
        watches[row["user_id"], subject].append(int(row["watched"]))
    pairs = np.array([seen[:2] for seen in watches.values() if len(seen) > 1])
    assert np.corrcoef(pairs.T)[0, 1] > 0.25
