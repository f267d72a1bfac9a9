"""A file reads alike wherever it is cut into runs."""

import gc
import gzip
import io
import random
import threading

import pyarrow as pa
import pytest
from reading import cells_of, read

from c45fast import DataError
from c45fast.data.files import runs, streams
from c45fast.data.files.layout import Layout

ARFF = "@relation r\n@attribute n real\n@attribute c {u}\n@data"
ROWS = 150  # more than the sample that the conversions go by


@pytest.fixture(params=[20, 23, 64, 500])
def short_runs(request, monkeypatch):
    monkeypatch.setattr(runs, "_MOST_BYTES", request.param)
    monkeypatch.setattr(streams, "_BLOCK_BYTES", 1000)


pytestmark = pytest.mark.usefixtures("short_runs")


@pytest.mark.parametrize("shift", range(8))
@pytest.mark.parametrize("first", ["a", '5" wide'])
def test_a_quoted_line_break_at_a_cut(shift, first):
    """Each half of the row, taken as a line, has as many cells as a row."""
    cell = "x" * (1 + 3 * shift) + "\nyyyyyyyy,z"
    cells = read("s,c\n" + "a,b\n" * ROWS + f'{first},"{cell}"\n' + "a,b\n" * 9)
    assert cells["y"] == ["b"] * ROWS + [cell] + ["b"] * 9


@pytest.mark.parametrize(
    ("cell", "first", "last"),
    [
        ("-2.5", 1, -2.5),
        ("1e-7", 1, 1e-7),
        ("0.30000000000000004", 1, 0.1 + 0.2),
        (" n/A ", 1, None),
        ("007", "1", "007"),
        ("3+", "1", "3+"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_late_cell_has_its_say(cell, first, last, end):
    text = end.join(["n,c", *["1,u"] * ROWS, f"{cell},v"])
    assert read(text)["n"] == [first] * ROWS + [last]


@pytest.mark.parametrize(
    ("head", "row", "message"),
    [
        ("n,c", "1,u,3", "line 152: the row has 3 cells"),
        ("n,c", '1,"u', "line 152: a quote is not closed"),
        ("n,c", "9007199254740993,u", r"line 152, column 'n'.*2\^53"),
        (ARFF, "1,'u", "line 155: a quote"),
        (f"{ARFF}\n1 u", "x,u", "line 156, column 'n'"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_late_fault_names_its_line(head, row, message, end):
    with pytest.raises(DataError, match=message):
        read("\n".join([head, *["1,u"] * ROWS, row, "1,u"]).replace("\n", end))


@pytest.mark.parametrize("padding", [b"", b"\0", b"\0" * 512])
def test_gzip_is_read_while_it_is_inflated(padding, tmp_path):
    numbers = random.Random(0).choices(range(99), k=3000)
    text = ("n,c\n" + "".join(f"{n},u\n" for n in numbers)).encode()
    packed, path = gzip.compress(text[:7001]) + gzip.compress(text[7001:]), tmp_path / "t.csv.gz"
    path.write_bytes(packed + padding)
    assert cells_of(path)["n"] == numbers
    for damaged in (packed[:-30] + b"\1", packed[:-8] + b"1234" + packed[-4:]):
        path.write_bytes(damaged)
        with pytest.raises(DataError, match="damaged or cut short"):
            cells_of(path)


def test_memory_is_freed_without_waiting_for_the_collector():
    gc.collect()
    gc.disable()
    try:
        before = pa.total_allocated_bytes()
        read("n,c\n" + "1,u\n" * 5000)
        assert pa.total_allocated_bytes() - before < 10_000
    finally:
        gc.enable()


def test_a_file_that_failed_is_not_taken_to_have_ended():
    def pieces():
        yield b"1,u\n" * 1000
        raise DataError("damaged")

    rows = runs.Runs(pieces(), Layout("csv", ["n", "c"]), "t.csv", 1)
    for attempt in (rows.buffers, rows.settle, rows.buffers):
        with pytest.raises(DataError, match="damaged"):
            attempt()


def test_only_the_caller_waits_for_standard_input(monkeypatch):
    readers = set()

    class Watched(io.BufferedReader):
        def read(self, size):
            readers.add(threading.current_thread())
            return super().read(size)

    text = Watched(io.BytesIO(b"n,c\n" + b"1,u\n" * 3000))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(text))
    assert cells_of("-")["n"] == [1] * 3000
    assert readers == {threading.current_thread()}


@pytest.mark.parametrize("row", ["1,u", "1,'u'"])
def test_arff_may_end_with_ctrl_z(row):
    assert read(f"{ARFF}\n{row}\n\x1a") == {"n": [1], "y": ["u"]}
