"""What a text file's column is taken to be."""

from datetime import UTC, date, datetime, time

import pytest
from reading import as_file, column_of, one_column, read, schema_of

from c45fast import DataError, DataWarning, read_table
from c45fast.data.encode import encode_training

INF = float("inf")


@pytest.mark.parametrize("word", ["", "?", " ? ", "NA", "na", "N/A", "NaN", "nAn", "NULL", "#N/A"])
def test_missing_words(word):
    assert column_of(["1.5", word, "2"]) == [1.5, None, 2]
    assert column_of(["red", word, "blue"]) == ["red", None, "blue"]
    assert column_of(["2024-01-02", word]) == [date(2024, 1, 2), None]


def test_an_option_replaces_the_words():
    cells = ["NA", "-", "", "?", "red"]
    assert column_of(cells, missing_words=["-"]) == ["NA", None, None, None, "red"]
    assert column_of(["-999", "-999.0", "1.5"], missing_words="-999,x") == [None, None, 1.5]


def test_quoted_words_are_values_among_text_only():
    assert column_of(['"NA"', "NA", '"?"', "?", '""', "red"]) == [
        "NA",
        None,
        "?",
        None,
        None,
        "red",
    ]
    assert column_of(['"NA"', "1", "02.5"]) == [None, 1, 2.5]
    assert read('"n","x","c"\n"1","?","a"\n"2","red","b"\n')["x"] == [None, "red"]


@pytest.mark.parametrize(
    "cells",
    [
        ["US", "EU", "NA"],
        ["None", "some"],
        ["0", "1", "2", "3+"],
        ["00501", "02134", "90210"],
        ["0x1F", "0x20"],
        ["it's", "very high", 'R&D <5"', "日本", "- 50000."],
        ["1.2.10", "1.3.11"],
    ],
)
def test_categories_are_kept_as_they_are(cells):
    assert column_of(cells) == cells


def test_quoted_cells():
    cells = ['"Paris, TX"', '"two\nlines"', '"a ""b"""', ' "c, d" ']
    assert column_of(cells) == ["Paris, TX", "two\nlines", 'a "b"', "c, d"]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["-999", "inf", "-inf", "+1", "1e3", ".5"], [-999, INF, -INF, 1, 1000, 0.5]),
        (['"$1,200.50"', "$3", "-$4", "($5.25)", "7"], [1200.5, 3, -4, -5.25, 7]),
        (["12%", "7.5 %", "0"], [12, 7.5, 0]),
        (["1 200", "1\u00a0300", "1'400", "\u22125"], [1200, 1300, 1400, -5]),
        (['"1,200,300"', '"1,200"'], [1200300, 1200]),
        (['"1.200,5 €"', '"3,25 €"'], [1200.5, 3.25]),
        (["0", "5e-8", "20240130", "1.6e308", "1.7e308"], [0, 5e-8, 20240130, 1.6e308, 1.7e308]),
        ([str(2**60), "1"], [2**60, 1]),
    ],
)
def test_numbers(cells, numbers):
    assert column_of(cells) == numbers


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        (["950", '"1,200"'], ",", "line 3.*'1,200'.*--decimal"),
        (["950", "1.200"], ";", "line 3.*'1.200'.*--decimal"),
        (["1,5", "2.5"], ";", "is not a number with a decimal"),
        (["$5", "€5"], ",", "unit"),
        (["12%", "0.5"], ",", "unit"),
        (["1", str(2**53 + 1)], ",", "line 3, column 'x'.*2\\^53"),
        (["1.5", f"{2**53 + 1}.0"], ",", "2\\^53"),
        (["1", "1e999"], ",", "too large"),
        (["Paris", "Paris", "PARIS"], ",", "line 4.*'PARIS' and 'Paris'.*--letter-case"),
        (["01/02/2024", "03/04/2024"], ",", "day and month.*--date-order"),
        (["13/02/2024", "02/13/2024"], ",", "line 3.*day first"),
        (["2024-02-30", "2024-02-01"], ",", "line 2.*real date"),
        (["2024-02-01 10:00Z", "2024-02-01 10:00"], ",", "time zone"),
    ],
)
def test_what_is_ambiguous_is_refused(cells, separator, message):
    with pytest.raises(DataError, match=message):
        column_of(cells, separator)


def test_options_and_other_columns_settle_ambiguity():
    assert column_of(['"1,200"'], decimal="point") == [1200]
    assert column_of(["1.200"], decimal="comma") == [1200]
    assert read("a;x;c\n0,5;1.200;u\n1;1,200;v\n")["x"] == [1200, 1.2]
    assert column_of(["hid", "hId", "hid"], letter_case="merge") == ["hid"] * 3
    assert column_of(["hid", "hId"], letter_case="keep") == ["hid", "hId"]
    assert column_of(["01/02/2024"], date_order="mdy") == [date(2024, 1, 2)]


@pytest.mark.parametrize("stray", ["12 kg", "-", "1_000", "nan(1)"])
def test_strays_among_many_numbers(stray):
    with pytest.raises(DataError, match=r"t.csv, line 302, column 'x'.*--missing-words.*--categ"):
        column_of([*range(300), stray])
    assert column_of([*range(20), stray])[-2:] == ["19", stray]
    assert column_of([*range(300), stray], categorical="x")[-1] == stray


@pytest.mark.parametrize(("last", "tail"), [("2.5", [7, 2.5]), ("00501", ["7", "00501"])])
def test_the_last_line_counts_as_much_as_the_first(last, tail):
    assert read("x,c\n" + "7,a\n" * 300_000 + f"{last},b")["x"][-2:] == tail


def test_spellings_that_are_one_value():
    assert column_of(["Yes", "yes ", "YES", "yes", "No"]) == ["yes"] * 4 + ["No"]
    assert column_of(["true", "TRUE", "", "False"]) == ["true", "true", None, "False"]
    assert column_of(["a b", "a\u00a0b", "a b"]) == ["a b"] * 3
    assert column_of(["é", "e\u0301", "é"]) == ["é"] * 3


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[
            (cell, date(2024, 1, 31))
            for cell in ["2024-01-31", "2024/1/31", "31.01.2024", "1/31/24", "31-Jan-24"]
        ],
        ('"January 31, 2024"', date(2024, 1, 31)),
        ("2024-01-31 00:00:00", date(2024, 1, 31)),
        ("2024-01-31T14:30:05.25", datetime(2024, 1, 31, 14, 30, 5, 250000)),
        ("1/31/2024 12:30 AM", datetime(2024, 1, 31, 0, 30)),
        ("2024-01-31 14:30+02:00", datetime(2024, 1, 31, 12, 30, tzinfo=UTC)),
        ("31.01.2024 14:30 -0330", datetime(2024, 1, 31, 18, 0, tzinfo=UTC)),
        ("2:30 pm", time(14, 30)),
    ],
)
def test_dates(cell, value):
    assert column_of([cell]) == [value]


def test_an_identifier_is_left_out_unless_declared():
    content = "id,x,c\n" + "".join(f"T{i % 101},{i},{'ab'[i % 2]}\n" for i in range(336))
    with pytest.warns(DataWarning, match="'id' .an identifier"):
        assert schema_of(content).left_out == (("id", "an identifier"),)
    assert len(schema_of(content + "T1,1,a\n").attributes) == 2  # 101 of 337 is under 30%
    assert len(schema_of(content, categorical="id").attributes[0].values) == 101
    declared_later = encode_training(*read_table(as_file(content)), categorical=["id"])
    assert len(declared_later.schema.attributes[0].values) == 101


@pytest.mark.parametrize(
    "content",
    [
        ",x,c\n0,5,a\n1,5,b\n",
        '"","x","c"\n"7",5,"a"\n"3",5,"b"\n',
        '"x","c"\n"1",5,"a"\n"2",5,"b"\n',
    ],
)
def test_row_numbers_are_left_out(content):
    with pytest.warns(DataWarning, match="row numbers"):
        assert [a.name for a in schema_of(content).attributes] == ["x"]


def test_empty_and_constant_columns_are_accepted():
    assert read("e,k,c\n,1,a\n?,1,b\n") == {"e": [None, None], "k": [1, 1], "y": ["a", "b"]}


@pytest.mark.parametrize(
    "classes",
    [["1.5", "2"], ["inf", "1"], ["2024-01-01"], range(101), [f"T{i}" for i in range(101)]],
)
def test_a_class_must_be_a_class(classes):
    with pytest.raises(DataError, match=r"column 'x'.*classifier.*--target"):
        read(one_column(classes), target="x")
    assert read(one_column(classes), target="x", categorical="x")["y"] == list(map(str, classes))


def test_whole_numbers_are_integer_classes():
    assert repr(read(one_column(["10", "2.0", "-1", ""]), target="x")["y"]) == "[10, 2, -1, None]"


def test_rows_with_no_class():
    X, y = read_table(as_file("x,c\n1,a\n2,?\n,\nTotal,\n3,b\n"))
    training = encode_training(X, y)
    assert (training.rows_without_class, training.columns[0].tolist()) == (2, [1, 3])
    with pytest.raises(DataError, match="no row has a class"):
        read("x,c\n1,\n2,?\n")


def test_a_long_identifier():
    with pytest.warns(DataWarning, match="'id'"):
        schema = schema_of("id,x,c\n" + "".join(f"T{i},1,u\n" for i in range(12_000)))
    assert [a.name for a in schema.attributes] == ["x"]


@pytest.mark.parametrize(
    "form", ["{} kg", "{}°C", "${}M", "{} widgets", "Rs. {}", "CAD {}", "{}円"]
)
def test_numbers_with_one_unit(form):
    cells = [form.format(i) for i in range(200)]
    assert column_of(cells) == list(range(200))
    assert encode_training({"x": cells}, [0, 1] * 100).columns[0].tolist() == list(range(200))


def test_plurals_and_lakhs():
    assert column_of(["1 month", *(f"{i} months" for i in range(2, 30))]) == list(range(1, 30))
    assert column_of(['"₹1,01,000"', '"₹2,500"']) == [101000, 2500]


@pytest.mark.parametrize("stray", ["3 lb", "7", "heavy"])
def test_strays_among_numbers_with_a_unit(stray):
    with pytest.raises(DataError, match=f"line 32, column 'x': '{stray}'"):
        column_of([*(f"{i} kg" for i in range(30)), stray])


def test_seats_and_a_few_amounts_are_categories():
    for cells in ([f"{i}{'ABC'[i % 3]}" for i in range(40)], ["36 months", "60 months"]):
        assert column_of(cells) == cells


def test_classes_keep_their_unit():
    assert read("x,rate\n1,5%\n2,10%\n")["y"] == ["5%", "10%"]


@pytest.mark.parametrize(
    "cell",
    [
        "Apr-24",
        "04/2024",
        "2024/04",
        "2024Q2",
        "Q2 2024",
        "2024-Apr-01",
        "2024年4月1日",
        "2024. 4. 1.",
    ],
)
def test_months_quarters_and_years_first(cell):
    assert column_of([cell]) == [date(2024, 4, 1)]


@pytest.mark.parametrize(
    "cell",
    ["Sat Apr 13 09:05:00 2024", "20240413T090500", "13/Apr/2024:09:05:00", "13. 4. 2024 9:05"],
)
def test_times_as_programs_write_them(cell):
    assert column_of([cell]) == [datetime(2024, 4, 13, 9, 5)]


def test_a_long_identifier_is_trimmed_and_left_out():
    X, y = read_table(as_file("id,n,c\nNA,0,a\n" + "".join(f" é{i},1,b\n" for i in range(10_000))))
    assert X["id"].to_pylist()[:3] == [None, "é0", "é1"]
    with pytest.warns(DataWarning, match="'id' .an identifier"):
        assert [a.name for a in encode_training(X, y).schema.attributes] == ["n"]


def test_a_spreadsheets_error_is_no_category():
    with pytest.raises(DataError, match=r"line 4.*'#DIV/0!'.*--missing-words"):
        column_of(["1.5", "2", "#DIV/0!"])


def test_full_width_characters():
    wide = str.maketrans({code: code + 0xFEE0 for code in range(33, 127)})
    assert column_of(["-1200.5".translate(wide), "3"]) == [-1200.5, 3]
    assert column_of(["Paris", "Paris", "Paris".translate(wide)]) == ["Paris"] * 3


@pytest.mark.parametrize("totals", ["Total,$6,2", "TOTAL:,$6,", "Grand Total,,2"])
def test_a_row_of_totals_is_no_row(totals):
    found = read(f"id,n,c\n7,$1,0\n8,$2,1\n9,$3,1\n{totals}\n")
    assert found == {"id": [7, 8, 9], "n": [1, 2, 3], "y": [0, 1, 1]}


def test_total_may_be_a_category():
    assert read("k,n,c\nPart,1,a\nPart,2,b\nTotal,4,a\n")["k"] == ["Part", "Part", "Total"]


def test_an_accountants_dash_is_zero():
    assert column_of(['" $1,200.00 "', " $-   ", "$ -", "$(5.00)"]) == [1200, 0, 0, -5]


def test_iso_moments_with_a_decimal_comma():
    cells = ["2024-02-29 23:59:59,123456789", "1969-12-31T00:00", "2024-03-01"]
    moments = [str(moment) for moment in column_of(cells, ";")]
    assert moments == ["2024-02-29 23:59:59.123456", "1969-12-31 00:00:00", "2024-03-01 00:00:00"]
    for unreal in ("2023-02-29 00:00:00,5", "2024-02-29 24:00:00,0", "2024-02-29 00:00:60,0"):
        with pytest.raises(DataError, match=r"line 5.*not a real date"):
            column_of([*cells, unreal], ";")
