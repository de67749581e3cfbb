from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotation.learning import snapshot
from annotation.models.catalogue import Record, Video
from tests.support.factories import make_campaign


@pytest.mark.django_db(transaction=True)
def test_a_write_during_a_snapshot_neither_waits_nor_shows_in_it(monkeypatch):
    campaign, read_viewers = make_campaign((2, 1)), snapshot._read_viewers

    def add_a_watched_video():
        video = Video.objects.create(campaign=campaign, external_id="new")
        Record.objects.create(video=video, viewer=campaign.viewers.first(), watched=True)
        connection.close()

    def write_then_read(campaign):
        with ThreadPoolExecutor() as other_connection:
            other_connection.submit(add_a_watched_video).result()
        return read_viewers(campaign)

    monkeypatch.setattr(snapshot, "_read_viewers", write_then_read)

    assert len(snapshot.take_snapshot(campaign.pk).log) == 3
    assert Record.objects.count() == 4
