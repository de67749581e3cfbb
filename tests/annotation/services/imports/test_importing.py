from decimal import Decimal

import numpy as np
import pytest

from annotation import storage
from annotation.errors import Invalid
from annotation.learning.features import Features
from annotation.models.campaigns import Campaign
from annotation.models.tags import Tag
from annotation.selectors.queue import queued_videos
from annotation.services import campaigns, queue
from annotation.services.imports import importing, sources
from annotation.services.imports.merging import Changes, Tally
from annotation.tables.options import Options
from tests.support.files import RECORDS, VIDEOS, import_paths, records_of, tags_of, write_files

pytestmark = pytest.mark.django_db

VECTORS = {"ids": ["007", "NA"], "features": [[1.0, 2.0], [3.0, 4.0]]}


@pytest.fixture
def folder(tmp_path):
    return write_files(
        tmp_path / "in",
        videos_csv=VIDEOS,
        records_csv=RECORDS,
        tags_csv="video_id,tag\n7,Cat\n7,cat \n7,ＣＡＴ\n7,dog\n7,\u200b\n",
        viewers_csv="user_id,age,town\nann,31,Zürich\n",
        features_npz=VECTORS,
    )


def queue_of(campaign):
    return [video.external_id for video in queued_videos(campaign)]


def test_a_folder_becomes_a_campaign_with_a_queue(folder):
    campaign, report = import_paths("My films", folder)
    assert (campaign.slug, campaign.video_count, campaign.viewer_count, campaign.record_count) == (
        "my-films",
        3,
        2,
        3,
    )
    assert records_of(campaign) == {("ann", "007", True), ("ann", "NA", False), ("bob", "007", False)}
    assert tags_of(campaign) == {("7", "Cat", "imported"), ("7", "dog", "imported")}
    assert campaign.viewers.get(external_id="ann").profile == {"age": "31", "town": "Zürich"}
    assert Features(campaign).pooled([campaign.videos.get(external_id="NA").pk]).tolist() == [[3, 4]]
    assert (queue_of(campaign), report.to_tag) == (["007", "NA"], 2)
    assert (campaign.queries, campaign.spent) == (0, 0)


def test_importing_again_changes_nothing(folder):
    first, _ = import_paths("c", folder)
    first.jobs.all().delete()
    again, report = import_paths("c", folder)
    assert report.changes == Changes(*(Tally(unchanged=count) for count in (3, 2, 3, 2, 2)))
    versions = ("catalogue_version", "records_version", "features_version")
    assert [getattr(again, name) for name in versions] == [getattr(first, name) for name in versions]
    assert not again.jobs.exists()


def test_a_dry_run_tells_what_the_import_then_does(folder, tmp_path):
    assert import_paths("c", folder, dry_run=True)[1].changes.records == Tally(added=3)
    assert not Campaign.objects.exists()
    campaign, _ = import_paths("c", folder)
    before = records_of(campaign)
    later = write_files(
        tmp_path / "later",
        videos_csv="video_id,title,cost\n007,,0.1\nNA,Namibia,\nnew,New,\n",
        records_csv="user_id,video_id,watched\nann,007,0\nann,NA,1\ncyd,NA,1\ndee,NA,1\n",
        viewers_csv="user_id,age\nann,32\n",
        tags_csv="video_id,tag\n7,CAT\nnew,cat\n",
        features_npz={"ids": ["007", "NA", "new"], "features": [[1.0, 2.0], [9.0, 9.0], [5.0, 6.0]]},
    )
    _, planned = import_paths("c", later, dry_run=True)
    assert records_of(campaign) == before
    assert planned.changes == Changes(
        Tally(1, 1, 1), Tally(2, 1, 0), Tally(2, 1, 1), Tally(1, 0, 1), Tally(1, 1, 1)
    )
    campaign, done = import_paths("c", later)
    assert (done.changes, done.to_tag) == (planned.changes, planned.to_tag)
    bond = campaign.videos.get(external_id="007")
    assert (bond.title, bond.duration, bond.price) == ("Bond", 60, Decimal("0.1"))
    assert {("ann", "007", True), ("ann", "NA", True)} < records_of(campaign)
    assert campaign.viewers.get(external_id="ann").profile == {"age": "32", "town": "Zürich"}
    assert campaign.videos.get(external_id="NA").frequency == 3
    assert not any(vars(import_paths("c", later)[1].changes).values())


def test_new_videos_are_priced_at_the_campaigns_rates(folder):
    campaigns.configure(campaigns.create("c"), {"cost_per_video": 0, "cost_per_minute": 4})
    campaign, _ = import_paths("c", folder)
    assert [(video.price, video.priority) for video in queued_videos(campaign)] == [(4, 0.5), (8, 0.125)]


def test_one_bad_row_stops_every_file(folder):
    write_files(folder, records_csv=RECORDS + "ann,gone,1\nann,7,perhaps\n")
    with pytest.raises(Invalid, match=r"row 5, column video_id(?s:.*)row 6, column watched"):
        import_paths("c", folder)
    assert not Campaign.objects.exists()
    _, report = import_paths("c", folder, dry_run=True)
    assert (report.refused, report.changes.records.added) == (2, 3)


def test_a_failure_while_saving_leaves_nothing(folder, monkeypatch):
    def fail(*args):
        raise OSError("No space left on device")

    campaign = campaigns.create("old")
    monkeypatch.setattr(queue, "recount", fail)
    for name in ("old", "new"):
        with pytest.raises(OSError, match="No space"):
            import_paths(name, folder)
    assert list(Campaign.objects.all()) == [campaign]
    assert not (campaign.videos.exists() or campaign.viewers.exists() or campaign.tags.exists())
    assert not list(storage.list_files("campaigns"))


@pytest.mark.parametrize(("mode", "videos", "records"), [("skip", 3, 3), ("add", 4, 4)])
def test_rows_about_unknown_videos_can_be_skipped_or_added(folder, mode, videos, records):
    write_files(folder, records_csv=RECORDS + "ann,gone,1\n")
    write_files(folder, features_npz={"ids": ["gone", "NA"], "features": VECTORS["features"]})
    campaign, report = import_paths("c", folder, unknown_videos=mode)
    assert (campaign.video_count, campaign.record_count) == (videos, records)
    assert report.unknown_rows == (2 if mode == "skip" else 0)
    assert Features(campaign).pooled([campaign.videos.get(external_id="NA").pk]).tolist() == [[3, 4]]


def test_tags_can_be_ignored_or_be_hints_even_after_they_counted(folder):
    campaign, report = import_paths("c", folder, tags="ignore")
    assert (tags_of(campaign), report.to_tag) == (set(), 3)
    assert import_paths("c", folder)[1].to_tag == 2
    assert import_paths("c", folder, tags="hints", dry_run=True)[1].to_tag == 3
    assert import_paths("c", folder, tags="hints")[1].to_tag == 3
    assert tags_of(campaign) == {("7", "Cat", "hint"), ("7", "dog", "hint")}


def test_imported_tags_follow_aliases_and_a_blocked_one_tags_nothing(folder):
    campaign = campaigns.create("c")
    feline = Tag.objects.create(campaign=campaign, name="feline", key="feline")
    Tag.objects.create(campaign=campaign, name="cat", key="cat", alias_of=feline)
    Tag.objects.create(campaign=campaign, name="spam", key="spam", blocked=True)
    write_files(folder, tags_csv="video_id,tag\n7,cat\n7,feline\nNA,spam\n")
    assert import_paths("c", folder, dry_run=True)[1].to_tag == 2
    import_paths("c", folder)
    assert ("7", "feline", "imported") in tags_of(campaign)
    assert queue_of(campaign) == ["007", "NA"]


def test_features_of_another_width_are_refused_unless_they_are_to_replace(folder):
    campaign, _ = import_paths("c", folder)
    write_files(folder, features_npz=VECTORS | {"features": np.ones((2, 5))})
    with pytest.raises(Invalid, match=r"features.npz: these features are 5 wide.* 2 wide"):
        import_paths("c", folder)
    assert Features(campaign).width == 2
    import_paths("c", folder, replace_features=True)
    assert Features(campaign).width == 5


def test_a_video_is_prepared_again_only_if_its_file_is_another_or_had_failed(tmp_path):
    table = "video_id,duration,path\nsame,5,a.mp4\nmoved,5,{}.mp4\nbroken,5,c.mp4\n"
    campaign, _ = import_paths("c", write_files(tmp_path, videos_csv=table.format("b")))
    campaign.videos.update(media_state="ready", duration=4.2)
    campaign.videos.filter(external_id="broken").update(media_state="failed")
    import_paths("c", write_files(tmp_path, videos_csv=table.format("other")))
    assert set(campaign.videos.values_list("external_id", "media_state", "duration")) == {
        ("same", "ready", 4.2),
        ("moved", "pending", 5),
        ("broken", "pending", 5),
    }


def test_files_in_the_bucket_import_by_prefix(monkeypatch):
    for name, content in {"2024/a.mp4": "", "b.mov": "", "videos.csv": "video_id,path\nbee,b.mov\n"}.items():
        with storage.writing(f"library/{name}") as draft:
            draft.write_text(content)
    with pytest.raises(Invalid, match="own bucket"):
        sources.from_paths(["s3://films/library/"])
    monkeypatch.setattr(sources, "_bucket", lambda: ("films", ""))
    campaign, _ = importing.import_into("c", sources.from_paths(["s3://films/library/"]), Options())
    assert dict(campaign.videos.values_list("external_id", "source")) == {
        "2024/a": "storage:library/2024/a.mp4",
        "bee": "storage:library/b.mov",
    }
