import pytest
from playwright.sync_api import expect

from annotation.selectors.media import links
from annotation.services import media
from tests.support.browser import assert_accessible
from tests.support.factories import make_campaign, make_member
from tests.support.playback import play_and_seek
from tests.support.videos import KINDS, SECONDS, give_sources, time_shown, write_kind, write_sound


def test_every_kind_of_file_plays_and_seeks_and_the_rest_are_listed(page_of, tmp_path):
    files = [*(write_kind(tmp_path, name) for name in KINDS), write_sound(tmp_path / "song.mp3", cover=True)]
    campaign = make_campaign([1] * len(files))
    give_sources(campaign, files)
    media.process_all(campaign)

    page = page_of(make_member(campaign, "admin"))
    page.goto(f"/c/{campaign.slug}/files/")
    expect(page.locator("tbody tr")).to_have_text(
        [f"v{len(KINDS)}song.mp3The file has no video, only sound."]
    )
    assert_accessible(page)
    for video in campaign.videos.filter(media_state="ready"):
        duration, time, pixels = play_and_seek(page, links(video)["media_url"], 0.65)
        assert duration == pytest.approx(SECONDS, abs=0.3), video.source
        assert time == pytest.approx(0.65 * duration, abs=0.01), video.source
        assert time_shown(pixels) == pytest.approx(time, abs=0.45), video.source
