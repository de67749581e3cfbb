import gzip
import json
from datetime import time, timedelta

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from annotation.tables import grids
from annotation.tables.folder import read_folder
from annotation.tables.gather import Gatherer
from annotation.tables.options import Options
from annotation.tables.problems import TableError
from annotation.tables.survey import find_files
from tests.support.files import RECORDS, VIDEOS, write_files

CLEAN = "video_id,title,duration,cost\n007,Le fabuleux destin d'Amélie,3725,1.5\nNA,Größe,62.5,1200.25\n"
EXPECTED = (["007", "NA"], ["Le fabuleux destin d'Amélie", "Größe"], [3725, 62.5], [1.5, 1200.25])
ROWS = [
    dict(zip(("video_id", "title", "duration", "cost"), row, strict=True))
    for row in zip(*EXPECTED, strict=True)
]


def catalogue(folder):
    read = read_folder(folder)
    return read.video_ids, read.titles, read.durations.tolist(), read.costs.tolist()


def gather(folder, **options):
    contents = Gatherer(Options(**options)).read(find_files([folder]), {".mp4", ".mov"})
    contents.problems.raise_if_any()
    return contents


def watched(folder, **options):
    return gather(folder, **options).records.arrays()[2].tolist()


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "title rows": "Our catalogue, exported\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\nNA", "\n\n,,,\nNA") + "\n\n",
    "total row": CLEAN + "Total,,3787.5,1201.75\n",
    "joined files": CLEAN.replace("\nNA", "\nvideo_id,title,duration,cost\nNA"),
    "other names": CLEAN.replace("video_id,title,duration,cost", "Movie ID,TITLE,Length (s),Cost"),
    "clock time": CLEAN.replace("3725", "1:02:05").replace("62.5", "1:02.5"),
    "iso period": CLEAN.replace("3725", "PT1H2M5S"),
    "milliseconds": CLEAN.replace("duration", "duration_ms")
    .replace("3725", "3725000")
    .replace("62.5", "62500"),
    "thousands": CLEAN.replace("1200.25", '"$1,200.25"'),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "repeated row": CLEAN + CLEAN.splitlines()[1],
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert catalogue(write_files(tmp_path, videos_csv=content)) == EXPECTED


@pytest.mark.parametrize(
    "name", ["videos.csv.gz", "videos.jsonl", "videos.json", "videos.parquet", "videos.xlsx"]
)
def test_every_format_reads_alike(tmp_path, name):
    path = tmp_path / name
    if name.endswith("xlsx"):
        book = openpyxl.Workbook()
        book.active.append(["Read me first"])
        sheet = book.create_sheet("Data")
        sheet.append(list(ROWS[0]))
        for row, length in zip(ROWS, [time(1, 2, 5), timedelta(seconds=62.5)], strict=True):
            sheet.append(list((row | {"duration": length}).values()))
        book.save(path)
    elif name.endswith("parquet"):
        pq.write_table(pa.Table.from_pylist(ROWS), path)
    elif name.endswith("gz"):
        path.write_bytes(gzip.compress(CLEAN.encode()))
    else:
        path.write_text(json.dumps(ROWS) if name.endswith("json") else "\n".join(map(json.dumps, ROWS)))
    assert catalogue(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("横蜡础胯" * 8, "utf-8"),
        ("👩‍💻 ✅", "utf-8"),
        ("El niño y la señora", "cp1252"),
        ("Брат и сестра", "cp1251"),
    ],
)
def test_the_only_foreign_title_may_come_late(tmp_path, title, encoding):
    lines = ["video_id,title", *(f"v{row},Some film" for row in range(500)), f"last,{title}"]
    assert (
        read_folder(write_files(tmp_path, videos_csv="\n".join(lines).encode(encoding))).titles[-1] == title
    )


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in ("Zoë", "José Muñoz", "Café", "Straße", "Åsa", "5 €", "Don\u2019t")),
        ("Dvořák Jiří", "cp1250"),
        ("Ayşe Y\u0131lmaz", "cp1254"),
        ("Иван", "cp1251"),
        ("Małgorzata Wałęsa", "cp1250"),
        ("千と千尋の神隠し", "cp932"),
        ("Zoë", "utf-8"),
    ],
)
def test_a_few_accents_among_ids_survive(tmp_path, name, encoding):
    lines = ["video_id;title", *(f"big_buck_bunny_{row};{name}" for row in range(60))]
    folder = write_files(tmp_path, videos_csv="\n".join(lines).encode(encoding))
    assert set(read_folder(folder).titles) == {name}


def test_a_long_line_of_unicode_is_not_taken_for_another_encoding(tmp_path):
    rows = [{"video_id": str(row), "title": f"{row} 横蜡础胯" * 9} for row in range(400)]
    folder = write_files(tmp_path, videos_json=json.dumps(rows, ensure_ascii=False))
    assert read_folder(folder).titles == [row["title"] for row in rows]


def test_a_log_of_file_names_is_told_that_ids_have_no_extension(tmp_path):
    write_files(tmp_path, videos_csv="video_id\nheat\n", log_csv="user_id,video_id\nu,heat.mp4\n")
    with pytest.raises(TableError, match=r"'heat.mp4' is not a known video, but 'heat' is"):
        gather(tmp_path)


def test_a_number_that_could_be_either_needs_the_decimal_mark(tmp_path):
    write_files(tmp_path, videos_csv="video_id;duration\na;4.860\n")
    with pytest.raises(TableError, match=r"videos.csv, row 2, column duration: '4.860' .*--decimal"):
        gather(tmp_path)
    assert gather(tmp_path, decimal=",").videos["duration"].to_pylist() == [4860]
    assert gather(tmp_path, decimal=".").videos["duration"].to_pylist() == [4.86]


def test_stored_numbers_are_not_reread_with_a_decimal_comma(tmp_path):
    write_files(tmp_path, videos_jsonl='{"video_id": 1, "cost": 1.125}\n{"video_id": 2, "cost": "2,5"}')
    assert gather(tmp_path, decimal=",").videos["cost"].to_pylist() == [1.125, 2.5]


@pytest.mark.parametrize("cell", ["cat|big dog", '"cat, big dog"', "cat; big dog", "\"['cat', 'big dog']\""])
def test_tags_may_be_a_list_in_one_cell(tmp_path, cell):
    folder = write_files(tmp_path, videos_csv=f"video_id,tags\na,{cell}\nb,(no genres listed)\n")
    assert read_folder(folder).tags == [["cat", "big dog"], []]


@pytest.mark.parametrize(
    ("column", "cells", "threshold", "expected"),
    [
        ("clicked", ["Yes", "false", "1.0"], None, [True, False, True]),
        ("Seen?", ["yes", "no", "yes"], None, [True, False, True]),
        ("label", ["1", "0", "1"], None, [True, False, True]),
        ("rating", ["0.5", "3.5", "5"], None, [True, True, True]),
        ("rating", ["0.5", "3.5", "5"], 3.5, [False, True, True]),
        ("watch_time", ["0", "0:10", "45"], None, [False, True, True]),
        ("watch_time_ms", ["0", "10000", "45000"], 30, [False, False, True]),
        ("timestamp", ["1", "0", "3"], None, [True, True, True]),
    ],
)
def test_what_counts_as_a_watch(tmp_path, column, cells, threshold, expected):
    rows = "".join(f"u{row},007,{cell}\n" for row, cell in enumerate(cells))
    write_files(tmp_path, videos_csv=VIDEOS, log_csv=f"userId,item_id,{column}\n{rows}")
    assert watched(tmp_path, threshold=threshold) == expected


def test_a_pair_is_watched_if_any_of_its_rows_is_even_in_another_block(tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "CELLS_IN_BLOCK", 6)
    write_files(tmp_path, videos_csv=VIDEOS, records_csv=RECORDS + "ann,NA,1\nann,NA,0\nbob,007,0\n")
    assert watched(tmp_path) == [True, True, False]


def test_columns_with_names_of_their_own_are_mapped(tmp_path):
    write_files(tmp_path, a_csv="sku,title\nx,One\n", b_csv="who,sku,seen\nann,x,no\n")
    with pytest.raises(TableError, match="no table"):
        gather(tmp_path)
    assert watched(tmp_path, columns={"*": {"sku": "video_id", "who": "user_id", "seen": "watched"}}) == [
        False
    ]


def test_tables_about_other_things_are_skipped(tmp_path):
    others = {
        "links_csv": "movieId,imdbId,tmdbId\n007,0114709,862\n",
        "genres_csv": "id,name\n1,Comedy\n",
        "predictions_csv": "user_id,video_id,score\nann,007,0.3\n",
        "queue_csv": "rank,video_id,inconsistency,cost\n1,007,0.5,9\n",
        "settings_json": '{\n"a": 1\n}',
        "README_txt": "Hello",
    }
    contents = gather(write_files(tmp_path, videos_csv=VIDEOS, **others))
    assert [finding.name for finding in contents.findings if finding.kind] == ["videos.csv"]
    assert len(contents.findings) == len(others) + 1


def test_video_files_take_their_ids_from_their_paths_or_the_table(tmp_path):
    write_files(tmp_path, videos_csv="video_id,path\nnamed,clips\\x.mp4\n007,\n")
    write_files(tmp_path / "clips", x_mp4="", twin_mp4="", twin_mov="", **{"007_mp4": "", "a.b_MP4": ""})
    contents = gather(tmp_path)
    names = contents.video_ids.names()
    found = {names[row["video"]]: row["source"] for row in contents.videos.to_pylist()}
    files = {"named": "x.mp4", "007": "007.mp4", "clips/a.b": "a.b.MP4"}
    files |= {"clips/twin.mp4": "twin.mp4", "clips/twin.mov": "twin.mov"}
    assert found == {video_id: str(tmp_path / "clips" / name) for video_id, name in files.items()}


MATRIX = np.array([[0.5, -1.25, 3], [2, 4, 0.125]], np.float32)


@pytest.mark.parametrize("form", ["npz", "npz by column", "csv", "parquet", "jsonl"])
def test_features_come_in_several_forms(tmp_path, form):
    write_files(tmp_path, videos_csv=VIDEOS)
    rows = [
        {"video_id": name, "embedding": row} for name, row in zip(("7", "007"), MATRIX.tolist(), strict=True)
    ]
    if form == "csv":
        write_files(tmp_path, features_csv="video_id;f2;f0;f1\n7;3;0,5;-1,25\n007;0,125;2;4\n")
    elif form == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / "vectors.parquet")
    elif form == "jsonl":
        write_files(tmp_path, vectors_jsonl="\n".join(map(json.dumps, rows)))
    else:
        matrix = np.asfortranarray(MATRIX, np.float64) if "column" in form else MATRIX
        write_files(tmp_path, features_npz={"ids": ["7", "007"], "features": matrix})
    read = read_folder(tmp_path)
    assert read.has_features.tolist() == [True, False, True]
    assert read.features.tolist() == [MATRIX[1].tolist(), [0, 0, 0], MATRIX[0].tolist()]


def test_features_npz_wins_unless_another_is_named(tmp_path):
    write_files(tmp_path, videos_csv=VIDEOS, features_npz={"ids": ["7"], "features": MATRIX[:1]})
    write_files(tmp_path, wide_npz={"ids": ["7"], "features": np.ones((1, 9))})
    assert read_folder(tmp_path).features.shape == (3, 3)
    assert read_folder(tmp_path, tmp_path / "wide.npz").features.shape == (3, 9)


FAULTS = {
    r"records.csv, row 6, column video_id: 'gone' is not a known video": {
        "records_csv": RECORDS + "\nann,gone,1"
    },
    r"records.csv: the column user_id is missing; the file has who": {"records_csv": "who,video_id\nann,7\n"},
    r"records.csv, row 5, column watched: 'maybe'": {"records_csv": RECORDS + "ann,7,maybe\n"},
    r"records.csv, row 5, column user_id: the empty cell": {"records_csv": RECORDS + ",7,1\n"},
    r"records.csv, row 5: 2 cells, but the header has 3": {"records_csv": RECORDS + "ann,7"},
    r"videos.csv, row 2, column cost: '-1' .*\(1 more rows": {"videos_csv": "video_id,cost\na,-1\nb,0\n"},
    r"videos.csv, row 2, column duration: 'long' is not a number": {
        "videos_csv": "video_id,duration\na,long\n"
    },
    r"videos.csv, rows 2, 5, column title: video '007'": {"videos_csv": VIDEOS + "007,Other,60\n"},
    r"videos.csv, row 2, column url: 'file:": {"videos_csv": "video_id,url\na,file:///clip.mp4\n"},
    r"videos.csv, line 3: .* quotation mark": {"videos_csv": 'video_id,title\na,"Open\nb,Next\n'},
    r"videos.csv: two columns are named title": {"videos_csv": "video_id,title,Title\na,b,c\n"},
    r"videos.csv, row 2, column video_id: .* longer than 255": {"videos_csv": f"video_id\n{'x' * 256}\n"},
    r"log.jsonl, line 2: not JSON": {"log_jsonl": '{"user_id": 1, "video_id": 7}\n{"user_id":'},
    r"log.jsonl, line 1: a value is nested too deeply": {"log_jsonl": '{"a":' * 5000},
    r"log.parquet: the file cannot be read": {"log_parquet": "not Parquet"},
    r"log.xlsx: the file cannot be read": {"log_xlsx": "not a workbook"},
    r"log.csv.gz: the file cannot be read": {"log.csv_gz": gzip.compress(RECORDS.encode())[:-12]},
    r"features.npz: the features of video 'NA' hold NaN": {
        "features_npz": {"ids": ["7", "NA"], "features": [[1, 2], [3, np.nan]]}
    },
    r"features.npz: .* each of the 1 ids": {"features_npz": {"ids": ["7"], "features": MATRIX}},
    r"features.npz: the id 'x' is not a known": {"features_npz": {"ids": ["7", "x"], "features": MATRIX}},
    r"features.npz: video '7' has two rows": {"features_npz": {"ids": ["7", "7"], "features": MATRIX}},
    r"features.npz: .*astype": {"features_npz": {"ids": np.array(["7", "NA"], object), "features": MATRIX}},
    r"features.csv, row 3, column f1: the empty cell": {"features_csv": "video_id,f0,f1\n7,1,2\nNA,3,\n"},
    r"features.jsonl, row 2, column features: .* 2 numbers": {
        "features_jsonl": '{"video_id": "7", "features": [1, 2]}\n{"video_id": "NA", "features": [1]}'
    },
}


@pytest.mark.parametrize(("message", "files"), FAULTS.items(), ids=range(len(FAULTS)))
def test_a_fault_is_named_by_file_row_and_column(tmp_path, message, files):
    with pytest.raises(TableError, match=message):
        gather(write_files(tmp_path, **{"videos_csv": VIDEOS} | files))


def test_label_studio_annotations_become_tags(tmp_path):
    def done(value, **more):
        return {"result": [{"value": value}], **more}

    tasks = [
        {
            "data": {"video": "/data/upload/3/0123abcd-beach%20day.mp4"},
            "annotations": [
                done({"choices": ["sea"]}),
                done({"taxonomy": [["animal", "dog"]]}),
                done({"choices": ["wrong"]}, was_cancelled=True),
            ],
            "predictions": [done({"choices": ["guess"]})],
        },
        {"data": {"video": "https://example.org/v/night.mp4?size=2", "title": "Night"}},
    ]
    read = read_folder(write_files(tmp_path, project_json=json.dumps(tasks, indent=2)))
    assert (read.video_ids, read.titles, read.tags) == (
        ["beach day", "night"],
        ["", "Night"],
        [["sea", "dog"], []],
    )
