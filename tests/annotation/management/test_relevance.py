import gzip
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from annotation.tables.cbvrp import read_relevance, write_relevance
from tests.support.genres import GENRE, VIDEOS, genres_of, looks, picks, write_genres, write_table


def table(*arguments):
    """The printed figures of each method."""
    out = StringIO()
    call_command("relevance", *map(str, arguments), stdout=out)
    heading, *rows = (line.split() for line in out.getvalue().splitlines())
    return {row[0]: dict(zip(heading[1:], map(float, row[1:]), strict=True)) for row in rows if len(row) == 9}


def lists_of(queries):
    pairs = picks(VIDEOS, 10, 1)
    return {f"v{query}": [f"v{video}" for own, video in pairs if own == query != video] for query in queries}


@pytest.fixture
def challenge(tmp_path):
    """Frames show the genre; the video-level features are noise."""
    for video, noise in enumerate(looks(GENRE, signal=0)):
        (folder := tmp_path / f"feature/v{video}").mkdir(parents=True)
        np.save(folder / f"v{video}-c3d-pool5.npy", noise[:8])
        np.save(folder / f"v{video}-inception-pool3.npy", looks([GENRE[video]] * (1 + video % 5), seed=video))
    for part, videos in {"train": range(100), "val": range(100, 130), "test": range(130, VIDEOS)}.items():
        write_table(tmp_path / f"split/{part}.csv", *([f"v{video}"] for video in videos))
        if part != "test":
            lists = {query: [v for v in own if int(v[1:]) < 130] for query, own in lists_of(videos).items()}
            write_relevance(tmp_path / f"relevance_{part}.csv", lists)
    return tmp_path


def test_the_written_predictions_score_what_the_run_printed(tmp_path):
    folder, out = write_genres(tmp_path / "films"), tmp_path / "out.csv"
    roles = ([f"v{video}", "pool" if video % 5 else "test"] for video in range(VIDEOS))
    write_table(folder / "splits.csv", ["video_id", "split0"], *roles)
    write_relevance(folder / "relevance.csv", lists_of(range(10, VIDEOS)))
    write_relevance(tmp_path / "truth.csv", lists_of(range(10, VIDEOS, 5)))

    printed = table(folder, "--split", 0, "--method", "default", "--views", "visual", "--out", out)

    assert list(read_relevance(out)) == [f"v{video}" for video in range(0, VIDEOS, 5)]
    assert printed["default"]["recall@50"] > 0.9
    assert table("--score", out, tmp_path / "truth.csv")["predictions"] == printed["default"]


def test_without_lists_or_splits_they_come_from_cowatching_and_a_draw(tmp_path):
    printed = table(write_genres(tmp_path), "--method", "popularity", "default", "--split", 0, 1)

    assert printed["default"]["recall@50"] > 2 * printed["popularity"]["recall@50"]


def test_the_challenges_folder_loads_as_it_is(challenge):
    printed = table(challenge, "--method", "cosine", "triplet", "ensemble-forest", "default")
    assert printed["cosine"]["recall@50"] < 0.5 < printed["ensemble-forest"]["recall@50"]
    assert min(printed[method]["recall@50"] for method in ("triplet", "default")) > 0.9

    call_command("relevance", challenge, "--split", "test", "--out", challenge / "out.csv", stdout=StringIO())
    assert genres_of(read_relevance(challenge / "out.csv")["v131"][:10]) == {3}


def test_a_fault_in_the_input_is_named(challenge, tmp_path_factory):
    np.save(challenge / "feature/v7/v7-c3d-pool5.npy", np.full(8, np.nan))
    bare = write_genres(tmp_path_factory.mktemp("bare"), signal=None)
    for arguments, message in (
        ([challenge], "v7-c3d-pool5.npy.*NaN"),
        ([bare, "--method", "forest"], "needs visual features"),
        ([bare, "--split", "val"], "takes a number"),
        ([bare, "--method", "all", "--out", "x.csv"], "one method"),
        (["--score", bare / "none.csv", bare / "videos.csv"], "none.csv.*cannot be read"),
        (["--score", bare / "records.csv", bare / "videos.csv"], "row .*another list"),
    ):
        with pytest.raises(CommandError, match=message):
            table(*arguments)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", b"007,NA,8\nNA,007\n"),
        ("excel.csv", "\ufeffsep=;\r\nMy lists;;\r\n007;NA;8\r\n;;\r\nNA; 007;\r\n".encode()),
        ("unicode.tsv", "video_id\trelevant\n007\tNA\t8\nNA\t007".encode("utf-16")),
        ("packed.csv.gz", gzip.compress(b'"007","NA","8"\n\nNA,007\nNA,007\n', mtime=0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_lists_read_the_same_however_they_were_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)

    assert read_relevance(tmp_path / name) == {"007": ["NA", "8"], "NA": ["007"]}


def test_awkward_ids_stay_text_and_come_back_unchanged(tmp_path):
    lists = {"id": ["=1+1", "a;b;c;d;e"], "x|y|z|": ["'quoted", "with,comma"]}

    write_relevance(tmp_path / "lists.csv", lists)

    assert "'=1+1" in (tmp_path / "lists.csv").read_text()
    assert read_relevance(tmp_path / "lists.csv") == lists
