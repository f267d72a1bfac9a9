"""New files, read by a model's schema."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from reading import as_file, decode, new_batch, read_new, schema_of

from c45fast import DataError, read_table
from c45fast.data.answers import read_answer
from c45fast.data.encode import NO_CLASS, UNSEEN, encode_new, encode_training
from c45fast.data.files.batches import read_batches
from c45fast.data.schema import Schema

SCHEMA = schema_of("kids,city,n,c\n1,Paris,1,u\n2,Rome,2,v\n3+,Rome,3,v\n")
WANTED = {"kids": ["1", "2"], "city": ["Rome", "Paris"], "n": [1.5, None]}


def carried(batch):
    return {name: cells.to_pylist() for name, cells in batch.carried.items()}


@pytest.mark.parametrize(
    "content",
    [
        "kids,city,n\n1,Rome,1.5\n2,Paris,\n",
        "n,c,extra,city,kids\n1.5,u,z,Rome,1\nNA,v,z,Paris,2\n",
        "KIDS;City;n\n1; ROME;1,5\n2;paris;?\n",
    ],
)
def test_columns_and_values_are_matched(content):
    assert read_new(content, SCHEMA) == WANTED


def test_a_table_that_was_typed_alone_is_matched_too():
    X, _ = read_table(as_file("KIDS,city,n,c\n1,ROME,1.5,u\n2,Paris,,v\n"))
    assert decode(SCHEMA, encode_new(SCHEMA, X)) == WANTED


def test_labels_unseen_values_and_carried_cells():
    content = 'id,kids,city,n,c\n007,9,Oslo,1.50,V\n"NA",1,Oslo,2,w\n,?,,,\n'
    batch = new_batch(content, SCHEMA, labels=True, carry=["id,n"])
    assert decode(SCHEMA, batch.columns)["kids"] == [None, "1", None]
    assert batch.unseen == {"kids": 1, "city": 2}
    assert batch.labels.tolist() == [1, UNSEEN, NO_CLASS]
    assert carried(batch) == {"id": ["007", "NA", ""], "n": ["1.50", "2", ""]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("kids,n,c\n1,2,u\n", "t.csv has no column 'city'"),
        ("1,Rome,2,u\n", "--no-header"),
        ("kids,city,n\n1,Rome,2\n", "no class column 'c'"),
        ("kids,city,n,c\n1,Rome,2,u\n1,Rome,2 kg,u\n", "line 3, column 'n': '2 kg'"),
        ("kids,city,n,c\n1,Rome,2024-01-01,u\n", "column 'n'"),
        ("kids,city,n,n,c\n1,Rome,2,3,u\n", "two columns named 'n'"),
    ],
)
def test_faults(content, message):
    with pytest.raises(DataError, match=message):
        new_batch(content, SCHEMA, labels=True)


def test_no_rows_and_empty_cells_of_one_column():
    assert read_new("kids,city,n\n", SCHEMA) == {"kids": [], "city": [], "n": []}
    assert read_new("x\n1\n\n2\n", schema_of("x,c\n1,u\n")) == {"x": [1, None, 2]}


def test_files_without_a_header():
    assert read_new("1,Rome,1.5\n2,Paris,\n", SCHEMA, header=False) == WANTED
    schema = schema_of("u,7,1\nv,8,2\n", header=False, target=0, ignore="x1")
    for content in ("u,9,5\n", "9,5\n", "x2\n5\n"):
        assert read_new(content, schema) == {"x2": [5]}
    with pytest.raises(DataError, match="4 columns"):
        read_new("1,2,3,4\n", schema)


def test_text_is_read_as_in_training():
    schema = schema_of("d;p;r;c\n31/01/1970;1,5;US;u\n-;2;NA;v\n", missing_words="-")
    new = read_new("d;p;r\n01/02/1970;1.200;NA\n-;-;-\n", schema)
    assert new == {"d": [31, None], "p": [1200, None], "r": ["NA", None]}
    assert read_new("d,p,r\n1970-01-03,1.200,US\n", schema)["p"] == [1.2]
    assert read_new("r\nNA\nnull\n", schema_of("r,c\nUS,u\nNA,v\n")) == {"r": ["NA", None]}
    assert read_new('r\nNA\n"NA"\n', schema_of('r,c\nred,u\n"NA",v\n')) == {"r": [None, "NA"]}


def test_a_model_from_a_frame_reads_a_file():
    schema = encode_training({"b": [True, False], "k": [1, 2]}, [0, 1], categorical="k").schema
    batch = new_batch("b,k,class\nTRUE,2.0,1\nfalse,1,0\n", schema, labels=True)
    assert decode(schema, batch.columns) == {"b": [True, False], "k": [2, 1]}
    assert batch.labels.tolist() == [1, 0]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [97, 1000])
def test_batches_add_up_to_the_file(end, size):
    rows = [f'1,Rome,{i},"a{end}b"' if i % 3 else f'2,Paris,{i},5" wide' for i in range(200)]
    content = end.join(["kids,city,n,note", *rows, ""])
    batches = list(read_batches(as_file(content), SCHEMA, size=size))
    assert len(batches) > 3
    assert np.concatenate([batch.columns[2] for batch in batches]).tolist() == list(range(200))
    with pytest.raises(DataError, match="line 335, column 'n'"):
        list(read_batches(as_file(content + "1,Rome,x,y"), SCHEMA, size=size))


def test_parquet(tmp_path):
    parquet.write_table(pa.table(WANTED | {"kids": [1, 2]}), tmp_path / "t.parquet")
    (batch,) = read_batches(tmp_path / "t.parquet", SCHEMA, carry=["n"])
    assert (decode(SCHEMA, batch.columns), carried(batch)) == (WANTED, {"n": ["1.5", ""]})


def test_answers():
    _, city, n = SCHEMA.attributes
    assert [read_answer(city, text)[0] for text in (" rome", "?", "")] == [1, -1, -1]
    assert [read_answer(n, text)[0] for text in ("1.200", "$1,200.50", "2,5")] == [1.2, 1200.5, 2.5]
    assert np.isnan(read_answer(n, "?")[0])
    for attribute, text, message in [(city, "Oslo", "'Paris', 'Rome'"), (n, "1,200", "a number")]:
        with pytest.raises(DataError, match=message):
            read_answer(attribute, text)


def test_units_must_be_those_of_training():
    schema = schema_of("w,p,c\n" + "".join(f"{i} kg,0.{i},u\n" for i in range(30)))
    schema = Schema.from_dict(schema.to_dict())
    assert (
        read_new("w,p\n5 kg,$2\n", schema) == read_new("w,p\n5,2\n", schema) == {"w": [5], "p": [2]}
    )
    for row, message in [("5 lb,1", "'5 lb' is not in the unit 'kg'"), ("5,12%", "'12%' is not a")]:
        with pytest.raises(DataError, match=f"line 2.*{message}") as caught:
            read_new(f"w,p\n{row}\n", schema)
        assert "--categorical" not in str(caught.value)  # only training has that option
    with pytest.raises(DataError, match=r"'p'.*'%'"):
        encode_new(schema, read_table(as_file("w,p,c\n5,12%,u\n"))[0])


def test_padding_in_a_frame_matches_a_files_trimmed_cells():
    padded = {"kids": [" 1", " 2"], "city": [" Rome", "Paris "], "n": [1.5, None]}
    assert decode(SCHEMA, encode_new(SCHEMA, padded)) == WANTED
    schema = encode_training(padded, [0, 1]).schema
    assert read_new("kids,city,n\n1, Rome,1.5\n2, Paris,\n", schema) == padded


def test_a_row_is_a_case_if_any_cell_holds_anything():
    content = 'id,kids,city,n\n---,---,---,---\n,,,\n\n,1,Rome,2\n"", ,,\n7,,,\n,,,?\n,,,\n'
    batch = new_batch(content, SCHEMA)
    assert decode(SCHEMA, batch.columns)["n"] == [2, None, None]
    assert batch.is_case.tolist() == [False, True, False, True, True, False]


@pytest.mark.parametrize("size", [30, 47, 2**20])
@pytest.mark.parametrize(
    ("last", "cases"),
    [
        ("Total,,,210,", 20),
        (",Total,,210,\n,,,,\n,,,,", 20),
        (',,,"210.00",Grand total:', 20),
        ("Total,1,Rome,209,u", 21),
        ("z,1,Rome,210,u", 21),
    ],
)
def test_totals_are_no_case(last, cases, size):
    rows = "".join(f"r{n},1,Rome,{n},u\n" for n in range(1, 21))
    content = as_file(f"id,kids,city,n,c\n{rows}{last}\n")
    batches = list(read_batches(content, SCHEMA, labels=True, carry=["id"], size=size))
    ids = [cell for batch in batches for cell in carried(batch)["id"]]
    assert ids[:20] == [f"r{n}" for n in range(1, 21)]
    assert len(ids) == sum(len(batch.labels) for batch in batches) == cases
    assert not any(batch.unseen for batch in batches)


@pytest.mark.parametrize("labels", [False, True])
@pytest.mark.parametrize("last", ["x,TOTAL,3,", "Sum,BP,3,", "x,,3,total"])
def test_a_row_with_a_category_or_a_class_is_no_totals(last, labels):
    schema = schema_of("brand,n,loss\nBP,1,part\nTotal,2,total\n")
    content = f"name,brand,n,loss\nAl,BP,1,part\nBo,BP,2,part\n{last}\n"
    assert new_batch(content, schema, labels).rows == 3


def test_a_quoted_quote_or_separator_fills_a_cell():
    content = 'id,kids,city,n\n"""",,,\n"",," ",\n",",,,\n'
    assert new_batch(content, SCHEMA).is_case.tolist() == [True, False, True]


def test_empty_rows_at_the_top_of_a_file_with_no_header_keep_their_place():
    assert new_batch(",,\n1,Rome,2\n", SCHEMA, header=False).is_case.tolist() == [False, True]
    schema = schema_of("1,u\n", header=False)
    assert read_new('\n""\n2\n', schema) == {"x0": [None, None, 2]}


@pytest.mark.parametrize("first", ["--,--,--", ",--,"])
def test_dashes_that_mean_missing_are_no_rule(first):
    content = f"kids,city,n\n{first}\n1,Rome,2\n"
    assert read_new(content, SCHEMA, missing_words=["--"])["n"] == [None, 2]


def test_a_workbooks_empty_row_keeps_its_place(tmp_path):
    pytest.importorskip("python_calamine")
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["kids", "city", "n"], [1, "Rome", 2], [], [2, "Paris", 3]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    (batch,) = read_batches(tmp_path / "t.xlsx", SCHEMA)
    assert batch.is_case.tolist() == [True, False, True]


def test_a_fault_below_an_empty_row_has_its_own_line():
    with pytest.raises(DataError, match="line 4, column 'n'"):
        read_new("kids,city,n\n,,\n1,Rome,2\n1,Rome,many\n", SCHEMA)


@pytest.mark.parametrize("note", ['"a ""b"", c"', '"a\nb\nc"', '"a"'])
def test_batches_of_quoted_rows(note):
    content = "kids,city,n,note\n" + "".join(f'"1","Rome",{i},{note}\n' for i in range(200))
    batches = list(read_batches(as_file(content), SCHEMA, carry=["n"], size=101))
    assert [cell for batch in batches for cell in carried(batch)["n"]] == list(map(str, range(200)))


def test_classes_that_are_numbers_match_however_they_are_written():
    content = "n;c\n1,5;1 000\n2;0,0\n"
    assert new_batch(content, schema_of(content), labels=True).labels.tolist() == [1, 0]
