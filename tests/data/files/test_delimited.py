"""CSV and its relatives, however they were saved."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import as_file, cells_of, read, schema_of

from c45fast import DataError, OptionError, read_table
from c45fast.data.encode import encode_training
from c45fast.data.files.arff import csv_cell

CLEAN = "size,city,n,ok\n1.5,Köln,3,yes\n2.25,Rome,?,no\n,Köln,5,no\n"
CELLS = {
    "size": [1.5, 2.25, None],
    "city": ["Köln", "Rome", "Köln"],
    "n": [3, None, 5],
    "y": ["yes", "no", "no"],
}
SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace("\n,", "\n?,").replace(",", "   "),
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "padded": CLEAN.replace(",", " ,  "),
    "empty rows": "\n,,,\n" + CLEAN.replace("yes\n", "yes\n\n,,,\n  \n,\n"),
    "title": "Loans, 2024\n\n" + CLEAN,
    "padded title": "Loans,,,\n,,,\n" + CLEAN,
    "comments": "# made today\n# by me\n" + CLEAN,
    "hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "leading separators": "," + CLEAN.replace("\n", "\n,"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_reads_alike(way, tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes(as_file(SAVED[way]).read())
    assert cells_of(path) == CELLS


def test_zip_and_standard_input(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", CLEAN)
    assert cells_of(tmp_path / "t.zip") == CELLS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(as_file(SAVED["gzip"]))))
    assert cells_of("-") == CELLS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(encoding):
    assert read(CLEAN.encode(encoding), encoding=encoding) == CELLS
    with pytest.raises(DataError, match=f"line [12].*{encoding}.*--encoding"):
        read(CLEAN.encode(encoding))


LONG = "x,c\n" + "1,a\n" * 20_000
FAULTS = {
    "empty": ("", "t.csv is empty"),
    "header only": ("a,b\n", "no rows"),
    "short row": (CLEAN + "\n1,2\n", "line 6: the row has 2 cells, not 4"),
    "long rows": ("a,b,c\n1,2,3,4\n5,6,7,8\n", "line 2: the row has 4 cells"),
    "after a break in quotes": ('a,c\n"x\ny",u\nz,v,w\n', "line 4: the row has 3"),
    "late short row": (LONG + "1\n", "line 20002: the row has 1 cell"),
    "late encoding": (LONG.encode() + b"1,\xe9\n", "line 20002.*--encoding"),
    "late NUL": (LONG + "1,\0\n", "line 20002.*NUL"),
    "open quote": ('a,c\n1,u\n2,"v\n3,w\n', "line 3: a quote is not closed"),
    "open quotes that pair up": ('a,c\n"p,u\n"q",v\n', "line 2: a quote is not closed"),
    "open quote at the end": ('a,c\n1,u\n2,"v', "line 3: a quote is not closed"),
    "one name twice": ("a,a,c\n1,2,u\n", "two columns named 'a'"),
    "no header": ("1,2,u\n3,4,v\n5,6,u\n", "'u'.*--no-header.*--header"),
    "no header, rare class": ("1.5,2,u\n3,4,v\n", "--no-header"),
    "one column": ("a\nb\n", "--separator"),
    "json": ('[{"a": 1}]', "JSON"),
    "damaged inside": (SAVED["gzip"][:10] + b"\xff" * 40, "damaged"),
    "a wrong checksum": (SAVED["gzip"][:-8] + b"\1\2\3\4" + SAVED["gzip"][-4:], "damaged"),
    "cut short": (SAVED["gzip"][:-9], "cut short"),
    "long cell": ("a,c\n" + "x" * 1_000_001 + ",u\n", "line 2.*limit is 1,000,000"),
    "long row": ("a,c\n" + "x" * 2**24 + ",u\n", "line 2.*limit"),
    "many columns": (",".join(["a"] * 100_001), "limit is 100,000"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_faults(fault):
    content, message = FAULTS[fault]
    with pytest.raises(DataError, match=message):
        read(content)


def test_bad_paths_and_options(tmp_path):
    with pytest.raises(DataError, match=r"none.csv: no such file"):
        read_table(tmp_path / "none.csv")
    with pytest.raises(DataError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(DataError, match=r"no column 'cty'.*--target.*Did you mean 'city'"):
        read(CLEAN, target="cty")
    for options in ({"separator": ";;"}, {"encoding": "hex"}, {"decimal": "."}, {"sep": ","}):
        with pytest.raises(OptionError):
            read(CLEAN, **options)


def test_header_options():
    assert read("1,u\n2,u\n", header=False) == {"x0": [1, 2], "y": ["u", "u"]}
    assert read("1,u\n2,u\n", header=True) == {"1": [2], "y": ["u"]}
    assert read("a,b,c,d\n" + CLEAN, skip_lines=1) == CELLS
    assert list(read("a-b,a b,c\n1,2,u\n")) == ["a-b", "a b", "y"]


def test_a_class_may_have_the_name_of_its_column():
    assert read("links,spam\n9,spam\n0,ham\n") == {"links": [9, 0], "y": ["spam", "ham"]}
    words = "to,spam\nall,spam\nall,spam\nme,ham\n"
    assert read(words, target="spam")["y"] == ["spam", "spam", "ham"]
    two_headers = "links,spam\n9,spam\nlinks,spam\n0,ham\n"
    for text, options in ((words, {}), ("NA,u\n1,u\n2,v\n", {}), (two_headers, {"target": "spam"})):
        with pytest.raises(DataError, match="does not look like a header"):
            read(text, **options)
    with pytest.raises(DataError, match="does not look like a header"):
        read("0,a\n0,b\nx,c\n", target=0)


def test_a_header_is_told_from_a_title():
    assert read(",,c\nx,y,u\nz,w,v\n")["y"] == ["u", "v"]
    assert read("Sales\n2019,2020,c\n1,2,u\n") == {"2019": [1], "2020": [2], "y": ["u"]}


def test_what_was_learned_reaches_the_schema():
    content = "d;c;p;w;z;k\n31.01.2024;u;1,5;2;7;x\n01.02.2024;v;2,5;0,5;8;y\n"
    options = {"target": "C", "weight": "w", "ignore": "k", "categorical": [4]}
    training = encode_training(*read_table(as_file(content), **options))
    schema = training.schema
    described = [a.describe() for a in schema.attributes]
    assert described == ["date, day first", "number, decimal comma", "2 categories"]
    assert dict(schema.left_out) == {"k": "ignored", "w": "the weights"}
    assert (schema.target, schema.source.options.separator) == ("c", ";")
    assert training.weights.tolist() == [2, 0.5]


@pytest.mark.parametrize("weight", ["-1", "", "inf", "heavy"])
def test_bad_weights_name_their_line(weight):
    with pytest.raises(DataError, match="line 3, column 'w'"):
        schema_of(f"x,w,c\n1,1,u\n2,{weight},v\n", weight="w")


def test_parts_are_typed_together(tmp_path):
    parts = ["a,b,c\n1,,u\n2,,v\n", "b,a,c\n1.5,3+,u\n", "a,b,c\n"]
    for i, part in enumerate(parts):
        (tmp_path / f"{i}.csv").write_text(part)
    wanted = {"a": ["1", "2", "3+"], "b": [None, None, 1.5], "y": ["u", "v", "u"]}
    assert cells_of(tmp_path / "*.csv") == wanted
    (tmp_path / "3.csv").write_text("a,b,c\n1,1,v\n1,1,U\n")
    with pytest.raises(DataError, match=r"3.csv, line 3, column 'c'"):
        read_table(tmp_path / "*.csv")
    with pytest.raises(DataError, match="different columns: 'b', 'z'"):
        read_table([tmp_path / "0.csv", as_file("a,z,c\n1,2,u\n")])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.floats(allow_nan=False), st.text("ab,;\t\"' \né", max_size=6)), min_size=1
    ),
    st.sampled_from(",;\t"),
)
def test_what_is_written_reads_back(rows, separator):
    lines = [separator.join([repr(x), csv_cell(f"<{text}>"), "u"]) for x, text in rows]
    cells = read("\n".join([separator.join("xtc"), *lines]), decimal="point")
    assert cells["x"] == [x for x, _ in rows]
    assert cells["t"] == [f"<{text}>" for _, text in rows]


def test_nothing_heavy_is_imported(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN)
    script = """if True:
        import sys, c45fast
        from c45fast.data.encode import encode_training
        encode_training([[1, "a"]], ["u"])
        assert "pyarrow" not in sys.modules
        encode_training(*c45fast.read_table("t.csv"))
        assert not {"pandas", "polars", "sklearn", "scipy", "pyarrow.compute"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    "content",
    [
        "| n | t | c |\n|:--|---|---|\n| 1 | x | a |\n| 2 | y | b |\n",
        " n | t | c\n---+---+---\n 1 | x | a\n 2 | y | b\n",
        "# made by a, b, c\n# in May\nn,t,c\n1,x,a\n2,y,b\n",
    ],
)
def test_rules_and_comments_are_not_rows(content):
    assert read(content) == {"n": [1, 2], "t": ["x", "y"], "y": ["a", "b"]}


def test_cells_that_start_with_a_hash_are_not_comments():
    assert read("# id,t,c\n#1,x,a\n#2,y,b\n")["# id"] == ["#1", "#2"]


@pytest.mark.parametrize("end", ["", "\n", "\n\n", "\r\n\r\n"])
def test_an_open_quote_in_the_last_row(end):
    with pytest.raises(DataError, match="line 3: a quote is not closed"):
        read(f'n,c\n1,"u"\n2,"v{end}')


def test_totals_above_empty_rows():
    assert read("n,c\n1,u\n2,v\n3,Total\n,\n,\n") == {"n": [1, 2], "y": ["u", "v"]}


def test_a_long_table_names_the_fault_of_its_first_column():
    rows = "".join(f"{i},{i},u\n" for i in range(60_000))
    with pytest.raises(DataError, match="line 60003, column 'a'"):
        read(f"a,b,c\n{rows}1,oops,v\noops,1,v\n")


@pytest.mark.parametrize("number", ['"1"', '" 1"', '"1" '])
def test_quotes_mean_nothing_where_even_padded_numbers_have_them(number):
    rows = [f'{number},"{cell}","u"\n' for cell in ("a", "NA")]
    assert read('"n","c","y"\n' + "".join(rows))["c"] == ["a", None]
