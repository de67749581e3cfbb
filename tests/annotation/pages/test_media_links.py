import time

import pytest

from annotation.selectors.media import links
from annotation.services import media
from tests.support.factories import make_campaign
from tests.support.videos import give_sources, write_video


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "a clip.mp4")


@pytest.fixture
def given(db, clip):
    campaign = make_campaign([1])
    give_sources(campaign, [clip])
    media.process_all(campaign)
    return links(campaign.videos.get())


def test_a_link_serves_ranges_of_the_original_where_it_lies(client, given, clip):
    response = client.get(given["media_url"], headers={"Range": "bytes=100-199"})
    assert (response.status_code, response["Content-Type"]) == (206, "video/mp4")
    assert b"".join(response.streaming_content) == clip.read_bytes()[100:200]
    assert client.get(given["poster_url"])["Content-Type"] == "image/jpeg"
    clip.unlink()
    assert client.get(given["media_url"]).status_code == 404


def test_an_altered_or_old_link_is_refused(client, given, monkeypatch):
    assert client.get(given["media_url"].replace("-", "-9", 1)).status_code == 403
    later = time.time() + 2 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert client.get(given["media_url"]).status_code == 403
