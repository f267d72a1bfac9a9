import json

import pytest
from command_line import c45fast, output, refusal, trained, write

HEADER = "outlook,temperature,humidity,windy,play,n"
ROWS = [
    "overcast,hot,high,true,yes,5",
    "overcast,hot,high,true,no,2",
    "sunny,icy,high,true,no,1",
    "sunny,hot,high,true,perhaps,2",
    "sunny,hot,high,true,,9",
]


def test_the_matrix(tmp_path):
    data = write(tmp_path / "d.csv", HEADER, *ROWS)
    assert output("evaluate", trained(tmp_path), data).splitlines() == [
        f"{data}: 2 errors in 4 rows (50.00%)",
        "  actual \\ predicted  no  yes",
        "  no                   1    1",
        "  yes                  0    1",
        "  (not in training)    1    0",
        "  Left out: 1 row with no class",
    ]


def test_json_with_weights(tmp_path):
    data = write(tmp_path / "d.csv", HEADER, *ROWS)
    assert json.loads(output("evaluate", trained(tmp_path), data, "--weight", "n", "--json")) == {
        "rows": 4,
        "rows_without_class": 1,
        "weight": 10,
        "errors": 4,
        "error_rate": 0.4,
        "confusion": {"no": {"no": 1, "yes": 2}, "yes": {"yes": 5}},
        "unseen_classes": {"no": 2},
        "unseen_categories": {"temperature": 1},
    }


def test_long_class_names_are_numbered(tmp_path):
    rows = [f"{i},a class with a long name {i}" for i in range(10) for _ in range(3)]
    data = write(tmp_path / "d.csv", "x,y", *rows)
    _, heads, first, *_ = output("evaluate", trained(tmp_path, data), data).splitlines()
    assert heads.split()[3:] == [str(i) for i in range(1, 11)]
    assert " ".join(first.split()) == "1 a class with a long name 0 3" + " 0" * 9


def test_nothing_to_score(tmp_path):
    data = write(tmp_path / "d.csv", HEADER, ROWS[-1])
    assert "no row with a class" in refusal("evaluate", trained(tmp_path), data)


@pytest.mark.parametrize(
    "line",
    [
        "train SHEET",
        "cv SHEET --folds 2",
        "gains SHEET",
        "rules SHEET",
        "predict MODEL SHEET",
        "evaluate MODEL SHEET",
        "train CLEAN --test SHEET",
        "rules CLEAN --test SHEET --json",
        "show MODEL --format html --test SHEET",
    ],
)
def test_every_command_notes_the_rows_that_it_passes_over(line, tmp_path):
    rows = ["n,c", "1,u", "2,u", "8,v", "9,v"]
    clean = write(tmp_path / "clean.csv", *rows)
    sheet = write(tmp_path / "sheet.csv", *rows[:3], ",", *rows[3:], "20,Total")
    for data, notes in (sheet, 1), (clean, 0):
        files = {"MODEL": trained(tmp_path, clean), "CLEAN": clean, "SHEET": data}
        status, _, err = c45fast(*(files.get(word, word) for word in line.split()))
        assert (status, err.count("passed over")) == (0, notes)
        assert err.count(f"{sheet}: passed over 2 rows of empty cells or totals.") == notes
