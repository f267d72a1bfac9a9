"""Numbers and dates that were parsed in training and then became categories."""

import datetime as dt
import random
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from reading import as_file, new_batch, read_new

from c45fast import C45Classifier, DataError, ID3Classifier, read_table
from c45fast.data.answers import read_answer
from c45fast.data.encode import encode_new
from c45fast.data.files.batches import read_batches


def moment(form, hours=24):
    return lambda n: (dt.datetime(2024, 3, 1) + dt.timedelta(hours=hours * n)).strftime(form)


WRITERS = [
    moment("%d.%m.%Y"),
    moment("%m/%d/%y"),
    moment("%b %d, %Y"),
    moment("%Y-%m-%d"),
    moment("%Y-%m-%dT%H:%M", 12),
    moment("%Y-%m-%dT%H:%M+02:00", 12),
    moment("%d.%m.%Y %H:%M:%S,%f", 18),
    moment("%b-%y", 24 * 31),
    moment("%I:%M %p", 0.5),
    "{},5".format,
    "{}.50".format,
    "1{},200.5".format,
    "1{}.200,5".format,
    "1{} 200".format,
    "{}%".format,
    "{},5 %".format,
    "${}.25".format,
    "({} €)".format,
    "{} kg".format,
    "{}e3".format,
    "00{}".format,
    lambda n: ["yes", "No", "YES", "no", "True"][n % 5],
]
CLASSES = [("a", "b"), ("1.0", "2"), ("1 000", "2 000"), ("5%", "10%"), ("TRUE", "false")]


def write_table(folder, file_format, rng):
    """A column for each writer, with every value and some gaps."""
    columns = {
        f"x{i}": [None if n >= 30 else write(n) for n in rng.sample(list(range(33)) * 4, 132)]
        for i, write in enumerate(WRITERS)
    }
    columns["c"] = rng.choices(rng.choice(CLASSES), k=132)
    path = folder / f"t.{file_format}"
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    if file_format == "parquet":
        moments = [dt.datetime(2024, 3, 1) + dt.timedelta(hours=12 * n) for n in range(132)]
        parquet.write_table(pa.table({"when": moments} | columns), path)
    elif file_format == "xlsx":
        pytest.importorskip("python_calamine")
        book = pytest.importorskip("openpyxl").Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        separator = {"ssv": ";", "tsv": "\t"}.get(file_format, ",")
        lines = [separator.join(f'"{cell}"' if cell else "?" for cell in row) for row in rows]
        if file_format == "arff":
            kinds = {"x3": "date yyyy-MM-dd", "x0": "date dd.MM.yyyy", "x10": "numeric"}
            head = "".join(f"@attribute {name} {kinds.get(name, 'string')}\n" for name in columns)
            lines[0] = f"@relation t\n{head}@data"
        path.write_text("\n".join(lines), encoding="utf-8")
    return path


def without_styles(schema):
    """As the first models of format 1 were saved."""
    attributes = (replace(a, style="", unit="") for a in schema.attributes)
    return replace(schema, attributes=tuple(attributes))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("file_format", ["csv", "ssv", "tsv", "arff", "parquet", "xlsx"])
@pytest.mark.parametrize("how", ["id3", "in fit", "in reading"])
def test_a_model_reads_its_training_file_as_it_was_trained(tmp_path, how, file_format, seed):
    path = write_table(tmp_path, file_format, random.Random(seed))
    names = read_table(path)[0].column_names
    X, y = read_table(path, categorical=names if how == "in reading" else None)
    model = ID3Classifier() if how == "id3" else C45Classifier(categorical=names)
    training = model.encode(X, y)
    model.fit_encoded(training)
    assert np.array_equal(model.predict_proba(path), model.predict_proba(X))
    for schema, size in [(model.schema_, 2**13), (without_styles(model.schema_), 2**20)]:
        batches = list(read_batches(path, schema, labels=True, size=size))
        assert np.array_equal(np.hstack([b.columns for b in batches]), training.columns)
        assert np.array_equal(np.hstack([b.labels for b in batches]), training.labels)
    undeclared = encode_new(model.schema_, read_table(path)[0])  # where yes and YES are one
    assert np.array_equal(undeclared[:-1], training.columns[:-1])
    assert np.array_equal(
        encode_new(model.schema_, X.slice(0, 1)), [column[:1] for column in training.columns]
    )


def id3_schema(content, **options):
    return ID3Classifier().fit(*read_table(as_file(content), **options)).schema_


SCHEMA = id3_schema("day;n;c\n01.03.2024;1.200;u\n20.03.2024;1,5;v\n")


def test_training_settles_what_new_cells_leave_open():
    assert read_new("day;n\n01.03.2024;1.200\n", SCHEMA) == {"day": ["2024-03-01"], "n": [1200]}
    assert read_answer(SCHEMA.attributes[0], "1.3.2024").tolist() == [0]


def test_a_stray_is_unseen_and_spoils_no_other_cell():
    batch = new_batch("day;n\nsoon;1,5\n20.03.2024;lots\n21.03.2024;1,5%\n", SCHEMA)
    assert np.array_equal(batch.columns, [[-1, 1, -1], [0, -1, -1]])
    assert batch.unseen == {"day": 2, "n": 2}


def test_day_and_month_are_never_guessed():
    with pytest.raises(DataError, match=r"line 3.*with the day first"):
        read_new("day;n\n03.01.2024;1\n03.20.2024;1\n", SCHEMA)
    with pytest.raises(DataError, match="--date-order"):
        read_new("day;n\n01.03.2024;1\n", without_styles(SCHEMA))
    told = without_styles(id3_schema("day,c\n01/03/2024,u\n", date_order="mdy"))
    assert read_new("day\n01/03/2024\n", told) == {"day": ["2024-01-03"]}


@pytest.mark.parametrize("categorical", [None, "n"])
def test_the_sum_of_categories_is_a_total(categorical):
    content = "day;n;c\n01.03.2024;$1,5;u\n20.03.2024;$2;v\nTotal;$3,5;\n"
    batch = new_batch(content, id3_schema(content, categorical=categorical))
    assert batch.is_case.tolist() == [True, True, False]


def test_frames_of_text_and_of_midnights():
    moments = np.datetime64("2024-03-01T00") + 12 * np.arange(30)
    model = ID3Classifier().fit({"share": [f"{n}%" for n in range(30)]}, np.arange(30) % 3)
    assert model.predict({"share": ["4%", "5 %"]}).tolist() == [1, 2]
    model = ID3Classifier().fit({"when": moments}, np.arange(30) % 3)
    assert model.predict({"when": moments[2:3]}).tolist() == [2]
    days = moments[:4:2]
    assert ID3Classifier().fit({"x": ["a", "b"]}, days).score({"x": ["a", "b"]}, days) == 1
