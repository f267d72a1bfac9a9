import csv
import io
from functools import partial

import pytest
from command_line import WEATHER, c45fast, output, refusal, trained, write

from c45fast.cli import new_data, predictions
from c45fast.data.files import batches

HEADER = "id,windy,humidity,temperature,outlook"


@pytest.fixture
def model(tmp_path):
    return trained(tmp_path)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(new_data, "read_batches", partial(batches.read_batches, size=2000))
    monkeypatch.setattr(predictions, "_CELLS_AT_ONCE", 50)


def test_classes_probabilities_and_carried_cells(model, tmp_path):
    data = write(tmp_path / "d.csv", HEADER, "007,true,?,hot,sunny", "1.50,true,high,hot,foggy")
    _, out, err = c45fast("predict", model, data, "--proba", "--carry", "id,outlook")
    header, first, second = out.splitlines()
    assert header == "prediction,probability_no,probability_yes,id,outlook"
    assert first == "no,0.6,0.4,007,sunny"
    assert list(map(float, second.split(",")[1:3])) == pytest.approx([10 / 14, 4 / 14], abs=1e-15)
    assert second.endswith(",1.50,foggy")
    assert "column 'outlook': 1 cell with a category not seen" in err


def test_no_rows_give_a_header(model, tmp_path):
    assert output("predict", model, write(tmp_path / "d.csv", HEADER)) == "prediction\n"


def test_a_headerless_file_with_or_without_its_class(tmp_path):
    rows = WEATHER.read_text().splitlines()[1:]
    data = write(tmp_path / "d.csv", *rows)
    unlabelled = write(tmp_path / "new.csv", *(row.rpartition(",")[0] for row in rows))
    model = trained(tmp_path, data, "--no-header")
    for path in (data, unlabelled):
        got = output("predict", model, path, "--no-header").split()
        assert got == ["prediction", *(row.rpartition(",")[2] for row in rows)]


@pytest.mark.usefixtures("small_batches")
def test_rows_keep_their_order_across_batches(model, tmp_path):
    rows = [f"{i},{i % 3 == 0},high,hot,rainy" for i in range(500)]
    got = output("predict", model, write(tmp_path / "d.csv", HEADER, *rows), "--carry", "id")
    assert got.split()[1:] == [f"{'yes' if i % 3 else 'no'},{i}" for i in range(500)]


@pytest.mark.usefixtures("small_batches")
def test_a_late_fault_leaves_the_earlier_output(model, tmp_path):
    data = write(tmp_path / "d.csv", HEADER, *["1,true,high,hot,rainy"] * 500, "too,few")
    out = write(tmp_path / "out.csv", "earlier")
    assert "line 502" in refusal("predict", model, data, "-o", out)
    assert out.read_text() == "earlier\n"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["d.csv", "model.c45", "out.csv"]


def test_inputs_are_not_overwritten(model, tmp_path):
    data = write(tmp_path / "d.csv", HEADER)
    for path in (model, data):
        assert "would overwrite" in refusal("predict", model, data, "-o", path)


FORMULAS = ["=1+1", "@SUM(A1)", "-1+1", "+A1", "-2+3+cmd|' /C calc'!A0", '=HYPERLINK("a","b")']
ORDINARY = ["-1", "+", "-", "- 50000.", "-1e-3", "+/-", "-5%", "-inf", "a=b", 'a,"b"', "a\nb", "日"]


@pytest.mark.parametrize("cell", FORMULAS + ORDINARY)
def test_formulas_stay_text_and_the_rest_is_unchanged(tmp_path, cell):
    with open(data := tmp_path / "d.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["x", cell, "y"], [1, cell, cell], [1, cell, cell]])
    model = trained(tmp_path, data, "--categorical", "1,2", "--header")
    got = output("predict", model, data, "--carry", "x", f"--carry={cell}", "--header")
    written = f"'{cell}" if cell in FORMULAS else cell
    assert list(csv.reader(io.StringIO(got)))[:2] == [
        ["prediction", "x", written],
        [written, "1", written],
    ]


def test_empty_rows_keep_their_place_and_get_no_prediction(model, tmp_path, small_batches):
    rows = [f"{i},true,high,hot,overcast" if i % 7 in (1, 2) else ",,,," for i in range(1000)]
    data = write(tmp_path / "d.csv", HEADER, *[",,,,"] * 900, *rows)
    _, out, err = c45fast("predict", model, data, "--carry", "id")
    wanted = [f"yes,{i}" if i % 7 in (1, 2) else "," for i in range(997)]
    assert out.splitlines() == ["prediction,id", *[","] * 900, *wanted]
    assert "passed over 1,614 rows" in err


def test_totals_and_empty_rows_at_the_end_change_nothing(tmp_path):
    rows = ["n,c", "1,u", "2,u", "8,v", "9,v"]
    clean = write(tmp_path / "clean.csv", *rows)
    sheet = write(tmp_path / "sheet.csv", *rows, ",", "20,Total", ",")
    model = trained(tmp_path, clean)
    assert output("predict", model, sheet) == "prediction\nu\nu\nv\nv\n"
    assert output("evaluate", model, sheet, "--json") == output("evaluate", model, clean, "--json")


def test_two_dashes_can_be_called_missing(tmp_path):
    model = trained(tmp_path, write(tmp_path / "t.csv", "n,c", "1,u", "2,u", "3,u", "8,v", "9,v"))
    data = write(tmp_path / "d.csv", "n", "--", "9", "--")
    assert output("predict", model, data, "--missing-words=--") == "prediction\nu\nv\nu\n"
