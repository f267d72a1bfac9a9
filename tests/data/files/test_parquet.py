"""Parquet files."""

from datetime import date

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from reading import cells_of, decode, schema_of

from c45fast import C45Classifier, DataError, read_table
from c45fast.data.files.batches import read_batches


@pytest.fixture(params=["whole", "in batches"])
def either_way(request, monkeypatch):
    if request.param == "in batches":
        monkeypatch.setattr("c45fast.data.files.parquet._BATCH_CELLS", 4)


def new_cells(path, schema):
    batches = [decode(schema, batch.columns) for batch in read_batches(path, schema)]
    return {name: [cell for batch in batches for cell in batch[name]] for name in batches[0]}


def test_parquet_keeps_its_types(tmp_path):
    first = {"n": [1, None], "t": ["?", "NA"], "b": [True, None], "d": [date(2024, 1, 2), None]}
    parquet.write_table(pa.table(first | {"c": [1, 2]}), tmp_path / "0.parquet")
    assert cells_of(tmp_path / "0.parquet") == first | {"y": [1, 2]}
    empty = {name: [None] for name in first}
    parquet.write_table(pa.table(empty | {"c": [1]}), tmp_path / "1.parquet")
    both = cells_of(tmp_path / "*.parquet")
    assert both == {name: [*cells, None] for name, cells in first.items()} | {"y": [1, 2, 1]}
    parquet.write_table(pa.table(empty | {"n": ["x"], "c": [1]}), tmp_path / "2.parquet")
    with pytest.raises(DataError, match=r"column 'n'.*differs"):
        read_table(tmp_path / "*.parquet")


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_parquet_text_is_interpreted_unless_it_is_a_category_type(kind, tmp_path):
    texts = pa.array([str(i % 30) if i % 7 else None for i in range(100)], kind)
    table = pa.table({"text": texts, "coded": texts.dictionary_encode(), "c": ["u"] * 100})
    parquet.write_table(table, tmp_path / "t.parquet", row_group_size=17)
    cells = cells_of(tmp_path / "t.parquet")
    assert cells["text"] == [i % 30 if i % 7 else None for i in range(100)]
    assert cells["coded"] == texts.to_pylist()


def test_parquet_with_damaged_text_or_codes_is_refused(tmp_path):
    path, table = tmp_path / "t.parquet", pa.table({"t": ["aa", "bb", "cc"] * 8, "c": [1] * 24})
    parquet.write_table(table, path, compression="none", write_statistics=False)
    sound, codes = path.read_bytes(), bytes([0b00100100, 0b01001001])  # 0, 1, 2, 0, 1, 2, 0, 1
    for before, after in ((b"bb", b"\xff\xff"), (codes, b"\xff\xff")):
        path.write_bytes(sound.replace(before, after, 1))
        with pytest.raises(DataError, match="cannot be read as Parquet"):
            cells_of(path)


def test_a_pandas_index_in_parquet_is_not_the_class(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"id": [5, 9], "n": [1, 2], "c": ["a", "b"]})
    frame.set_index("id").to_parquet(tmp_path / "t.parquet")
    X, y = read_table(tmp_path / "t.parquet")
    assert (X.column_names, y.to_pylist()) == (["n"], ["a", "b"])


@pytest.mark.parametrize("row_group_size", [50_000, 10**6])
def test_parquet_is_not_kept_as_it_is_read(tmp_path, monkeypatch, row_group_size):
    monkeypatch.setattr("c45fast.data.files.parquet._BATCH_CELLS", 10_000)
    table, path = pa.table({"n": np.random.default_rng(0).random(10**6)}), tmp_path / "t.parquet"
    parquet.write_table(table, path, row_group_size, use_dictionary=False)
    schema, before = schema_of("n,c\n1,u\n"), pa.total_allocated_bytes()
    most = max(pa.total_allocated_bytes() for _ in read_batches(str(path), schema))
    assert most - before < table.nbytes / 2


def every_type(random, rows):
    def some_null(values, kind=None):
        return pa.array(values, kind, mask=random.random(rows) < 0.1)

    whole, days = random.integers(0, 9, (2, rows))
    real, words = random.normal(size=rows), random.choice(["pear", "fig", "apple"], rows)
    signal = (whole > 3) + 2 * (days > 5) + (real > 0) + (words == "fig") + random.random(rows)
    return pa.table(
        {
            "whole": some_null(whole, pa.uint8()),
            "large": some_null(random.integers(-(2**53), 2**53, rows)),
            "real": some_null(real, pa.float32()),
            "day": some_null(days.astype("M8[D]")),
            "midnight": some_null(days.astype("M8[D]").astype("M8[ms]")),
            "zoned": some_null(random.integers(0, 10**15, rows), pa.timestamp("us", "UTC")),
            "coded": some_null(words).dictionary_encode(),
            "a.b": some_null(words),
            "empty": pa.nulls(rows, pa.float64()),
            "c": np.where(signal > 2.5, "v", "u"),
        }
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("files", "row_group_size"), [(1, None), (1, 70), (4, 30)])
def test_files_give_the_model_of_the_table_they_hold(tmp_path, seed, files, row_group_size):
    table = every_type(np.random.default_rng(seed), 400)
    for i in range(files):
        rows = table.slice(i * 400 // files, 400 // files)
        for at, name in ((6, "coded"), (9, "c")):  # each file has its own order of categories
            rows = rows.set_column(at, name, rows[name].cast(pa.string()).dictionary_encode())
        parquet.write_table(rows, tmp_path / f"{i}.parquet", row_group_size)
    X, y = read_table(tmp_path / "*.parquet")
    model, wanted = C45Classifier().fit(X, y), C45Classifier().fit(table.drop("c"), table["c"])
    assert X.to_pydict() == table.drop("c").to_pydict()
    assert (isinstance(y, pa.Array), y.to_pylist()) == (True, table["c"].to_pylist())
    assert model.to_dict() == wanted.to_dict()
    assert model.get_n_leaves() > 4
    for given in (X, str(tmp_path / "*.parquet")):
        assert (model.predict_proba(given) == wanted.predict_proba(table)).all()


def test_a_column_may_have_another_width_in_another_file(tmp_path):
    for i, kind in enumerate([pa.int8(), pa.float64()]):
        table = pa.table({"n": pa.array([i, None], kind), "c": ["u", "v"]})
        parquet.write_table(table, tmp_path / f"{i}.parquet")
    assert cells_of(tmp_path / "*.parquet")["n"] == [0, None, 1, None]


def test_numbers_may_be_declared_categories(tmp_path):
    parquet.write_table(pa.table({"n": [7, 5], "c": ["u", "v"]}), tmp_path / "t.parquet")
    model = C45Classifier().fit(*read_table(tmp_path / "t.parquet", categorical=["n"]))
    assert model.schema_.attributes[0].values == (5, 7)


def test_a_whole_number_that_a_double_would_round_is_refused_with_its_row(tmp_path):
    table = pa.table({"n": [1, 2**60, 2**53 + 1], "c": ["u", "v", "u"]})
    parquet.write_table(table, tmp_path / "t.parquet")
    with pytest.raises(DataError, match=r"t\.parquet, row 3, column 'n'.*past 2\^53"):
        read_table(tmp_path / "t.parquet")


def test_unnamed_row_numbers_are_left_out(tmp_path):
    table = pa.table({"Unnamed: 0": [0, 1, 2], "n": [4, 4, 5], "c": ["u", "v", "u"]})
    parquet.write_table(table, tmp_path / "t.parquet")
    assert cells_of(tmp_path / "t.parquet") == {"n": [4, 4, 5], "y": ["u", "v", "u"]}


@pytest.mark.usefixtures("either_way")
def test_a_column_that_is_not_needed_is_not_read(tmp_path):
    path = tmp_path / "t.parquet"
    table = pa.table({"n": range(9), "spare": [0.5] * 9, "c": ["u"] * 9})
    parquet.write_table(table, path)
    spare = parquet.read_metadata(path).row_group(0).column(1)
    with path.open("r+b") as file:
        file.seek(spare.dictionary_page_offset)
        file.write(b"\xff" * spare.total_compressed_size)
    assert cells_of(path, ignore=["spare"])["n"] == list(range(9))
    assert new_cells(path, schema_of("n,c\n1,u\n")) == {"n": list(range(9))}
    with pytest.raises(DataError, match="cannot be read as Parquet"):
        read_table(path)


@pytest.mark.usefixtures("either_way")
def test_columns_of_one_name_are_told_apart_by_position(tmp_path):
    table = pa.Table.from_arrays([pa.array([1, 2, 3]), pa.array([4, 5, 6])], ["n", "n"])
    parquet.write_table(table, tmp_path / "t.parquet")
    schema = schema_of("1,2,u\n", header=False)
    assert new_cells(tmp_path / "t.parquet", schema) == {"x0": [1, 2, 3], "x1": [4, 5, 6]}


def test_there_may_be_more_files_than_can_be_open(tmp_path):
    resource = pytest.importorskip("resource")
    for i in range(300):
        parquet.write_table(pa.table({"n": [i], "c": ["u"]}), tmp_path / f"{i:03}.parquet")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        assert cells_of(tmp_path / "*.parquet")["n"] == list(range(300))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_files_with_other_categories_can_be_combined(tmp_path):
    names = [[f"{i}-{j}" for j in range(100)] for i in range(2)]
    for i, own in enumerate(names):
        coded = pa.DictionaryArray.from_arrays(pa.array(range(100), pa.int8()), own)
        parquet.write_table(pa.table({"x": coded, "c": ["u"] * 100}), tmp_path / f"{i}.parquet")
    X, _ = read_table(tmp_path / "*.parquet")
    assert X.take([0, 199])["x"].to_pylist() == ["0-0", "1-99"]


def test_an_infinite_timestamp_is_a_value_that_cannot_be_carried(tmp_path):
    path, moments = tmp_path / "t.parquet", pa.array([1, 2**63 - 1] * 2, pa.timestamp("us"))
    parquet.write_table(pa.table({"until": moments, "c": ["u", "v"] * 2}), path)
    model = C45Classifier().fit(*read_table(path))
    assert model.predict(path).tolist() == ["u", "v"] * 2
    with pytest.raises(DataError, match="column 'until': a date outside the years 1 to 9999"):
        list(read_batches(path, model.schema_, carry=["until"]))


def test_infinite_timestamps_are_values_in_files_of_different_units(tmp_path):
    files = {"us": ([1 - 2**63, 2**63 - 1] * 2, "uw" * 2), "ms": ([5, 5], "vv")}
    for unit, (moments, classes) in files.items():
        table = pa.table({"until": pa.array(moments, pa.timestamp(unit)), "c": list(classes)})
        parquet.write_table(table, tmp_path / f"{unit}.parquet")
    model = C45Classifier(prune=False).fit(*read_table(tmp_path / "*.parquet"))
    assert "".join(model.predict(tmp_path / "*.parquet")) == "vvuwuw"
