import csv
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from sklearn.metrics import roc_auc_score

from tests.support.synthetic import generate, write_folder
from tests.support.worlds import SMALL


@pytest.fixture
def folder(tmp_path):
    write_folder(generate(SMALL), tmp_path / "data", splits=2)
    return tmp_path / "data"


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def simulate(source, options, out="out"):
    """Returns the output folder and what was printed. No test here is given a database."""
    printed = StringIO()
    arguments = [str(source), "--out", str(source.parent / out), "--text-encoder", "hashed", *options.split()]
    call_command("simulate", *arguments, stdout=printed)
    return source.parent / out, printed.getvalue()


def test_one_run_writes_its_curve_picks_and_predictions_and_repeats_exactly(folder):
    out, _ = simulate(folder, "--split 1 --rounds 2 --batch 5 --cost duration")

    curve, picks, predictions = (table(out / f"{name}.csv") for name in ("curve", "picks", "predictions"))
    roles = {row["video_id"]: row["split1"] for row in table(folder / "splits.csv")}
    lengths = {row["video_id"]: float(row["duration"]) for row in table(folder / "videos.csv")}
    labels = {(row["user_id"], row["video_id"]): int(row["watched"]) for row in table(folder / "records.csv")}
    scores = {(row["user_id"], row["video_id"]): float(row["score"]) for row in predictions}
    assert list(curve[0])[:4] == ["round", "tagged", "cost", "auc"]
    assert [row["tagged"] for row in curve] == ["12", "17", "22"]
    assert [(row["round"], roles[row["video_id"]]) for row in picks] == [("1", "pool")] * 5 + [
        ("2", "pool")
    ] * 5
    assert float(curve[-1]["cost"]) == sum(lengths[row["video_id"]] for row in picks)
    assert scores.keys() == {pair for pair in labels if roles[pair[1]] == "test"}
    assert float(curve[-1]["auc"]) == pytest.approx(
        roc_auc_score([labels[p] for p in scores], list(scores.values()))
    )

    again, _ = simulate(folder, "--split 1 --rounds 2 --batch 5 --cost duration", "again")
    assert {file.name: file.read_bytes() for file in again.iterdir()} == {
        f.name: f.read_bytes() for f in out.iterdir()
    }


def test_several_runs_in_one_call_show_that_ranking_per_cost_is_cheaper(folder):
    out, _ = simulate(
        folder,
        "--split 0 1 --strategy frequency --cost duration --ranking per-cost plain --rounds 1 --batch 10",
    )

    costs = {(row["split"], row["ranking"]): float(row["cost"]) for row in table(out / "curve.csv")}
    assert all(costs[split, "per-cost"] < costs[split, "plain"] for split in "01")
    assert len({(row["split"], row["ranking"]) for row in table(out / "predictions.csv")}) == 4


def test_a_bare_log_of_watches_gets_a_drawn_split_and_drawn_negatives(folder):
    for name in ("splits.csv", "features.npz", "viewers.csv"):
        (folder / name).unlink()
    watches = [
        f"{row['user_id']},{row['video_id']}"
        for row in table(folder / "records.csv")
        if row["watched"] == "1"
    ]
    (folder / "records.csv").write_text("\n".join(["user_id,video_id", *watches, *watches[:50]]))

    out, printed = simulate(folder, "--initial 0 --batch 30 --budget 45")

    assert "drawn by popularity" in printed
    assert [row["tagged"] for row in table(out / "curve.csv")] == ["0", "30", "45"]


def test_an_npz_runs_the_five_classification_methods(tmp_path):
    rng = np.random.default_rng(0)
    label = rng.integers(3, size=200)
    text = 4 * np.eye(3)[label] + rng.normal(size=(200, 3))
    np.savez(tmp_path / "views.npz", visual=text @ rng.normal(size=(3, 8)), text=text, label=label + 7)

    out, _ = simulate(tmp_path / "views.npz", "--rounds 1 --epochs 6 --initial 30")

    final = {
        row["method"]: float(row["accuracy"]) for row in table(out / "curve.csv") if row["tagged"] == "50"
    }
    assert len(final) == 5
    assert min(final.values()) > 0.8
    assert {row["label"] for row in table(out / "predictions.csv")} == {"7", "8", "9"}


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"visual": np.ones((3, 2))}, "no array 'text'"),
        ({"visual": np.ones((2, 2)), "text": np.ones((3, 2))}, "'visual' has shape"),
        ({"visual": np.ones((3, 2)), "text": np.full((3, 2), np.nan)}, "'text' holds a value"),
    ],
)
def test_a_faulty_npz_is_refused_with_its_cause(tmp_path, arrays, cause):
    np.savez(tmp_path / "views.npz", label=np.arange(3), **arrays)

    with pytest.raises(CommandError, match=cause):
        simulate(tmp_path / "views.npz", "")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--split 7", "no column split7"),
        ("--cost listed", "“cost” column"),
        ("--batch 0", "1 or more"),
        ("--lambda 2", "for --model paper"),
        ("--model paper --optimiser adam", "no optimiser"),
    ],
)
def test_bad_options_are_refused_with_their_cause(folder, options, cause):
    with pytest.raises(CommandError, match=cause):
        simulate(folder, options)
