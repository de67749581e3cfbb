import csv
import io
import json
from decimal import Decimal

import numpy as np
import pyarrow.parquet as pq
import pytest

from annotation.errors import Invalid
from annotation.selectors import exports
from annotation.services import annotations, exporting, reviews
from annotation.tables import writers
from tests.support.factories import make_campaign, make_member, tag_next
from tests.support.files import import_paths, tags_of, write_files

pytestmark = pytest.mark.django_db

AWKWARD = [
    "=1+1",
    "'=1+1",
    "''@x",
    "-5",
    "+a",
    "'quoted'",
    'a,"b";c',
    "two\nlines",
    "007",
    "NA",
    "日本語 ✅",
    "a|b",
]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def download(campaign, table, form):
    return b"".join(exporting.table_stream(campaign, table, form)[0])


@pytest.fixture
def awkward(tmp_path):
    def lines(rows):
        return "\n".join(map(json.dumps, rows))

    folder = write_files(
        tmp_path / "in",
        videos_jsonl=lines(
            {
                "video_id": text,
                "title": text,
                "duration": 0.1 + row,
                "cost": 1.125,
                "tag_hints": [text, "hint"],
            }
            for row, text in enumerate(AWKWARD)
        ),
        records_jsonl=lines(
            {"user_id": a, "video_id": b, "watched": a < b} for a in AWKWARD for b in AWKWARD[:3]
        ),
        tags_jsonl=lines({"video_id": text, "tag": text} for text in AWKWARD[:6]),
        viewers_jsonl=lines({"user_id": text, "=field": text, "id": 3} for text in AWKWARD[4:]),
        features_npz={"ids": AWKWARD, "features": np.random.default_rng(0).normal(size=(len(AWKWARD), 4))},
        relevance_csv="007,NA,a|b\nNA,007\n",
        clip_mp4="the bytes of a clip",
    )
    campaign, _ = import_paths("first", folder)
    tag_next(make_member(campaign), "=typed", "Plain")
    return campaign


def test_an_export_imports_and_exports_the_same_again(awkward, tmp_path):
    written = exporting.export_folder(awkward, tmp_path / "one")
    assert written == sorted(exporting.FOLDER_ENTRIES)
    second, _ = import_paths("second", tmp_path / "one")
    exporting.export_folder(second, tmp_path / "two")
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    assert set(second.videos.values_list("external_id", "title")) == {
        ("clip", ""),
        *zip(AWKWARD, AWKWARD, strict=True),
    }
    assert second.viewers.get(external_id="+a").profile == {"=field": "+a", "id": "3"}
    assert {tag[:2] for tag in tags_of(second)} == {tag[:2] for tag in tags_of(awkward)}
    assert untagged(second) == untagged(awkward)


def untagged(campaign):
    return set(campaign.videos.exclude(state="tagged").values_list("external_id", flat=True))


def test_no_cell_of_a_csv_starts_a_formula(awkward):
    for table in exporting.exports.EXPORTS:
        rows = list(csv.reader(io.StringIO(download(awkward, table, "csv").decode())))
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]


def test_an_export_does_not_overwrite_another(awkward, tmp_path):
    with pytest.raises(Invalid, match=r"features.npz.* already"):
        exporting.export_folder(awkward, tmp_path / "in")


def test_annotations_come_with_their_history_in_each_format(monkeypatch):
    monkeypatch.setattr(writers, "ROWS_IN_BLOCK", 1)
    campaign = make_campaign(cost_per_video=Decimal("0.1"))
    annotations.submit(tag_next(make_member(campaign), "cat").claim, ["dog", "=x"])
    lines = [json.loads(line) for line in download(campaign, "annotations", "jsonl").splitlines()]
    parquet = pq.read_table(io.BytesIO(download(campaign, "annotations", "parquet"))).to_pylist()
    rows = list(csv.DictReader(io.StringIO(download(campaign, "annotations", "csv").decode())))
    for history in ([row["tags"] for row in lines], [row["tags"] for row in parquet]):
        assert history == [["cat"], ["dog", "=x"]]
    assert [json.loads(row["tags"]) for row in rows] == [["cat"], ["dog", "=x"]]
    assert {Decimal(row["price"]) for row in lines + parquet + rows} == {Decimal("0.1")}


def test_the_queue_is_exported_in_order_with_its_scores():
    rows = csv.DictReader(
        io.StringIO(download(make_campaign([1, 3], cost_per_video=2), "queue", "csv").decode())
    )
    assert [(row["rank"], row["video_id"], float(row["score"])) for row in rows] == [
        ("1", "v1", 1.5),
        ("2", "v0", 0.5),
    ]


@pytest.mark.parametrize("form", writers.FORMATS)
def test_exported_tags_import_unchanged(awkward, tmp_path, form):
    exporting.export_tables(awkward, tmp_path / "out", ["tags"], form)
    second, _ = import_paths("second", tmp_path / "out", unknown_videos="add")
    assert {tag[:2] for tag in tags_of(second)} == {tag[:2] for tag in tags_of(awkward) if tag[2] != "hint"}


def test_tags_survive_a_trip_through_label_studio_json(awkward, tmp_path):
    exporting.export_tables(awkward, tmp_path / "out", ["annotations"], "label-studio")
    second, _ = import_paths("second", tmp_path / "out")
    assert {tag[:2] for tag in tags_of(second)} == {tag[:2] for tag in tags_of(awkward) if tag[2] != "hint"}
    assert second.video_count == awkward.video_count


def test_label_studio_gets_no_annotation_that_a_reviewer_overruled():
    campaign = make_campaign([1], overlap_share=1)
    right, _ = (tag_next(make_member(campaign), tag) for tag in ("dog", "cat"))

    def exported():
        [task] = exports.label_studio_tasks(campaign)
        return [done["result"][0]["value"]["text"] for done in task["annotations"]]

    assert exported() == [["dog"], ["cat"]]
    reviews.approve(right, make_member(campaign, "reviewer"))
    assert exported() == [["dog"]]
