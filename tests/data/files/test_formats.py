"""ARFF, C4.5 and Excel files."""

import csv
import gzip
import json
from datetime import date, datetime
from pathlib import Path

import pytest
from reading import as_file, cells_of, decode, read

from c45fast import DataError, read_table
from c45fast.data.encode import encode_training
from c45fast.data.files.batches import read_batches

PUBLIC = Path(__file__).parents[4] / "shared"
ARFF = """% a comment
@RELATION 'it is'
@attribute 'a b' integer [1,10]
@Attribute kind {'?', NA, 'x, y', "it's",
   hid, hId}
@attribute day date "dd.MM.yyyy"
@attribute note string % why not
@attribute c{u,v}
@DATA
"""


def test_arff():
    rows = (
        "1, '?', 01.02.2024, 'a\\'b', u\n% gone\n?,NA,?,?,v,{2.5}\n{1 'x, y', 4 v}\n2 hId ? z u\n"
    )
    assert read(ARFF + rows) == {
        "a b": [1, None, 0, 2],
        "kind": ["?", "NA", "x, y", "hId"],
        "day": [date(2024, 2, 1), None, None, None],
        "note": ["a'b", None, None, "z"],
        "{weight}": [1, 2.5, 1, 1],
        "y": ["u", "v", "v", "u"],
    }
    assert encode_training(*read_table(as_file(ARFF + rows))).weights.tolist() == [1, 2.5, 1, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF + "1,NA,?,?,u\n1,other,?,?,u", "line 11, column 'kind': 'other'.*declared"),
        (ARFF + "one,NA,?,?,u", "line 10, column 'a b': 'one' is not a number"),
        (ARFF + "1,NA,?,u", "line 10: the row has 4"),
        (ARFF + "1,'NA,?,?,u", "line 10: a quote"),
        (ARFF + "{7 u}", "line 10: a sparse row"),
        (ARFF + "1,NA,2024,?,u", "line 10: '2024' is not a date"),
        (ARFF.replace("string", "relational"), "line 7.*relational"),
        (ARFF.replace("@DATA", ""), "no @data"),
    ],
)
def test_arff_faults(content, message):
    with pytest.raises(DataError, match=message):
        read(content)


@pytest.mark.skipif(not (PUBLIC / "arff").is_dir(), reason="needs the public ARFF files")
def test_public_arff_files():
    for path in (PUBLIC / "arff").glob("*.arff"):
        case = PUBLIC / "conformance" / "cases" / path.stem
        types = json.loads(gzip.decompress(Path(f"{case}.json.gz").read_bytes()))["dtypes"]
        with gzip.open(f"{case}.csv.gz", "rt") as file:
            names, *rows = csv.reader(file)
        casts = [float if types[name] == "float64" else str for name in names]
        wanted = [tuple(f(c) if c else None for f, c in zip(casts, r, strict=True)) for r in rows]
        cells = cells_of(path)
        assert list(cells)[:-1] == names[:-1]
        assert [row for row in zip(*cells.values(), strict=True) if row[-1]] == wanted, path


NAMES = """| the classes
Play, Don't Play.

outlook: sunny, a\\,b,  | a comment
    v1.2, 10:30.
id: ignore.
heat:  continuous.
zip: discrete 20
"""


@pytest.mark.parametrize("given", ["golf", "golf.names", "golf.data"])
def test_c45_files(tmp_path, given):
    (tmp_path / "golf.names").write_text(NAMES)
    (tmp_path / "golf.data").write_text(
        "sunny, 1, 1.5, 7, Play.\n| note\n\na\\,b,2,?,8,Don't  Play | why\n10:30,3,.5,?,Play\n"
    )
    assert cells_of(tmp_path / given) == {
        "outlook": ["sunny", "a,b", "10:30"],
        "heat": [1.5, None, 0.5],
        "zip": ["7", "8", None],
        "y": ["Play", "Don't Play", "Play"],
    }
    (tmp_path / "golf.test").write_text("v1.2,4,2,8,Play.\n")
    schema = encode_training(*read_table(tmp_path / given)).schema
    (batch,) = read_batches(tmp_path / "golf.test", schema, labels=True)
    assert decode(schema, batch.columns) == {"outlook": [None], "heat": [2], "zip": ["8"]}
    assert batch.labels.tolist() == [1]


def test_c45_faults(tmp_path):
    (tmp_path / "t.names").write_text(NAMES)
    (tmp_path / "t.data").write_text("sunny,1,1,7,Play\nfog,1,1,7,Play\n")
    with pytest.raises(DataError, match=r"t.data, line 2, column 'outlook': 'fog'"):
        read_table(tmp_path / "t")
    (tmp_path / "t.names").write_text("1. Title: Iris Plants\nSome prose.\n")
    with pytest.raises(DataError, match=r"t.names.*--file-format"):
        read_table(tmp_path / "t")


def test_excel(tmp_path):
    pytest.importorskip("python_calamine")
    book = pytest.importorskip("openpyxl").Workbook()
    rows = [
        ["Loans"],
        [],
        ["n", "zip", "day", "ok"],
        [1.234, "00501", datetime(2024, 1, 2), True],
        [2, 90210, None, False],
    ]
    for row in rows:
        book.active.append([None, *row])
    book.create_sheet("notes").append(["Read me"])
    book.save(tmp_path / "t.xlsx")
    wanted = {"n": [1.234, 2], "zip": ["00501", "90210"], "day": [date(2024, 1, 2), None]}
    assert cells_of(tmp_path / "t.xlsx") == wanted | {"y": ["TRUE", "FALSE"]}
    book["notes"].append(["another", "table"])
    book.save(tmp_path / "t.xlsx")
    assert cells_of(tmp_path / "t.xlsx", sheet="sheet")["n"] == wanted["n"]
    with pytest.raises(DataError, match=r"'Sheet', 'notes' with --sheet"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_arff_with_quotes_and_lines_of_comment(end):
    head = ["@relation r", "@attribute s string", "@attribute c {u,v}", "@data"]
    rows = ["% it's", "'a, 5%' , u", "", "'?','v'", "?,u", "%"]
    cells = cells_of(as_file(end.join(head + rows), "t.arff"))
    assert cells == {"s": ["a, 5%", "?", None], "y": ["u", "v", "u"]}


@pytest.mark.parametrize("row", ["'?',u", " '?',u", "'?' ,u", "  '?'  , u"])
def test_a_quoted_question_mark_in_arff_is_a_value_whatever_spaces_surround_it(row):
    text = f"@relation r\n@attribute s string\n@attribute c {{u,v}}\n@data\n{row}\n?,v\n"
    assert cells_of(as_file(text, "t.arff"))["s"] == ["?", None]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_c45_rows_with_periods_and_comments(tmp_path, end):
    (tmp_path / "t.names").write_text("u, v.\nn: continuous.\n")
    (tmp_path / "t.data").write_bytes(end.join(["|1, u.", "1.5, u.", "?,v.|x", "2,u."]).encode())
    assert cells_of(tmp_path / "t.data") == {"n": [1.5, None, 2], "y": ["u", "v", "u"]}


def test_a_no_break_space_matches_a_declared_value():
    content = "@relation r\n@attribute n real\n@attribute c {'a b',v}\n@data\n1,'a\u00a0b'\n2,v\n"
    assert cells_of(as_file(content, "t.arff"))["y"] == ["a b", "v"]
