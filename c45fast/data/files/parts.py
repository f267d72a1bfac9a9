"""Any file, opened as parts: runs of whole rows whose columns can be read."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from typing import Any, Protocol

from c45fast._kernels.text import last_line_start
from c45fast.data.column import Column
from c45fast.data.files import arff, c45
from c45fast.data.files.delimited import TextPart
from c45fast.data.files.layout import SAMPLE_ROWS, Chooser, Layout, find_layout, too_long
from c45fast.data.files.runs import RowTooLongError, whole_rows
from c45fast.data.files.streams import (
    Bytes,
    blocks,
    count_lines,
    expand,
    in_arrow,
    name_of,
    opened,
    viewed,
)
from c45fast.data.files.syntax import last_row_end
from c45fast.data.options import ReadOptions
from c45fast.errors import DataError

LayoutFinder = Callable[[Bytes, str, ReadOptions], Layout]

_START_BYTES = 2**21
_ARFF = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|%[^\r\n]*+)*+@relation\s", re.I)
_NOT_A_TABLE = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*+(?:\[\s*+\{|\{\s*+"|<(?:!doctype|html|\?xml))', re.I
)


class Part(Protocol):
    """Some rows of a file."""

    layout: Layout
    name: str
    rows: int  # known once it has been read

    def place(self, row: int | None) -> str:
        """The file and the line of a row, for a message."""

    def stored(self, wanted: Collection[int]) -> dict[int, Any]:
        """Those of some columns that `fit` can take just as they are stored, as Arrow arrays."""

    def read(self, wanted: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        """Some columns by position; in a text file, those in `as_text` are not converted."""

    def cells(self, wanted: Collection[int]) -> list[Any]:
        """Some columns as they are written, each an Arrow array of large strings."""


def open_parts(
    paths: Any,
    options: ReadOptions,
    size: int | None = None,
    find: LayoutFinder = find_layout,
    choose: Chooser | None = None,
) -> Iterator[Part]:
    """Each file as one part or, given a `size` in bytes, as many."""
    for given in expand(paths):
        is_stem = isinstance(given, str) and options.file_format in (None, "c45")
        path = c45.data_file(given) if is_stem else given
        name = name_of(path)
        with ExitStack() as stack:
            stream = stack.enter_context(opened(path))
            file_format = options.file_format or _format_of(name, stream.peek(4096))
            if file_format == "parquet":
                from c45fast.data.files.parquet import parquet_parts

                yield from parquet_parts(stream, name, size is not None, choose)
            elif file_format == "excel":
                from c45fast.data.files.excel import sheet_as_csv

                data = sheet_as_csv(stream.read(), name, options.sheet)
                layout = find(data, name, replace(options, separator=","))
                layout.file_format, layout.mark = "excel", layout.mark or "point"
                yield from _text_parts(data, (), layout, name, None)
            else:
                # A part may be read, and its file with it, after this generator has ended.
                pieces = _closing(stack.pop_all(), blocks(stream, name, options.encoding, size))
                # Any row of ARFF may have a weight. A thread that Ctrl-C left waiting for standard
                # input would abort Python as it exits.
                at_once = file_format == "arff" or path == "-"
                start = _start(pieces, options, at_once) if size is None else next(pieces, b"")
                layout = _text_layout(file_format, viewed(start), name, options, find)
                yield from _text_parts(start, pieces, layout, name, size)


def _closing(stack: ExitStack, pieces: Iterator[Any]) -> Iterator[Any]:
    with stack:
        yield from pieces


def _start(pieces: Iterator[Any], options: ReadOptions, at_once: bool) -> Any:
    """Enough of a file to show its layout, or all of it `at_once`."""
    first = next(pieces, b"")
    lines = count_lines(viewed(first)[:_START_BYTES]) - (options.skip_lines or 0)
    return in_arrow(first, *pieces) if at_once or lines <= SAMPLE_ROWS else first


def _format_of(name: str, start: bytes) -> str:
    if re.match(rb"PAR1[\x00-\x08\x15]", start):
        return "parquet"
    if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return "excel"
    if re.search(r"\.arff(\.\w+)?$", name, re.I) or _ARFF.match(start):
        return "arff"
    if _NOT_A_TABLE.match(start):
        raise DataError(f"{name} holds JSON, HTML or XML. Save the table as CSV or Parquet.")
    return "c45" if os.path.isfile(c45.names_file(name) or "") else "csv"


def _text_layout(
    file_format: str, data: Bytes, name: str, options: ReadOptions, find: LayoutFinder
) -> Layout:
    if file_format == "csv":
        return find(data, name, options)
    if file_format == "arff":
        layout = arff.arff_layout(data, name)
    else:
        layout = c45.c45_layout(data, name, options.encoding)
    if options.missing_words is not None:
        layout.words = options.words
    return layout


def _text_parts(
    start: Any, rest: Iterable[Any], layout: Layout, name: str, size: int | None
) -> Iterator[Part]:
    def last_end(text: memoryview) -> int:
        return last_line_start(text) if layout.to_csv else last_row_end(text, layout.separator)

    line = 1 + count_lines(viewed(start)[: layout.start])
    pieces = chain([start[layout.start :]], rest)
    if size is None:
        yield TextPart(pieces, layout, name, line)
        return
    try:
        for rows in whole_rows(pieces, size, last_end):
            yield TextPart([rows], layout, name, line)
            line += count_lines(rows)
    except RowTooLongError:
        raise too_long(name, line) from None
