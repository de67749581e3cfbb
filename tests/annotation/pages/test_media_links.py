import time

import pytest
import requests
from django.core.files.storage import default_storage

from annotation.learning.features import Features
from annotation.selectors.media import links
from annotation.services import media
from tests.support.factories import make_campaign
from tests.support.servers import S3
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


def test_with_a_bucket_a_link_leads_to_a_signed_address_there(db, client, settings, clip):
    with S3() as s3, requests.Session() as session:
        session.trust_env = False
        options = {
            "bucket_name": s3.BUCKET,
            "endpoint_url": s3.env["TAGWORTH_S3_ENDPOINT"],
            "region_name": "us-east-1",
        }
        options |= {"access_key": s3.KEY, "secret_key": s3.SECRET, "signature_version": "s3v4"}
        settings.STORAGES = settings.STORAGES | {
            "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
        }
        with clip.open("rb") as content:
            default_storage.save("old/clip", content)
        campaign = make_campaign([1, 1, 1])
        give_sources(campaign, [clip, "storage:old/clip", "storage:old/absent"])
        media.process_all(campaign)

        assert len(Features(campaign)) == 2
        assert campaign.videos.get(media_state="failed").media_error == "The file is not in the bucket."
        for video in campaign.videos.filter(media_state="ready"):
            signed = client.get(links(video)["media_url"])["Location"]
            response = session.get(signed, headers={"Range": "bytes=100-199"})
            assert (response.content, response.headers["Content-Type"]) == (
                clip.read_bytes()[100:200],
                "video/mp4",
            )
            assert session.get(signed.partition("?")[0]).status_code == 403
