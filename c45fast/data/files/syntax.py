"""Delimited text as bytes: where its rows end, and which of them is malformed."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from c45fast._kernels.text import last_line_start
from c45fast.data.files.layout import QUOTED, Layout, head, records, wrong_width
from c45fast.data.files.streams import Bytes, count_lines, counted, holds, viewed
from c45fast.errors import DataError

_NOTHING = b' \t\r\n"\x1a'
_END = r"(?:\r\n?|\n|\Z)"


def _pattern(template: str, separator: str) -> re.Pattern[bytes]:
    """A pattern in which SEP is the separator and CELL a well-formed cell."""
    cell = rf'(?:{QUOTED} *+(?=[SEP\r\n]|\Z)|(?:"(?:[^"\r\n]++|"")*+"|(?!"))[^SEP\r\n]*+)'
    return re.compile(template.replace("CELL", cell).replace("SEP", re.escape(separator)).encode())


def last_row_end(data: Bytes, separator: str) -> int:
    """The offset past the last row that is surely complete."""
    lines = data[: last_line_start(viewed(data))]
    if _quotes_pair_up(lines, separator):
        return len(lines)
    cell = rf' *+(?:{QUOTED}|(?!"))[^SEP\r\n]*+'
    rows = _pattern(rf"(?:{cell}(?:SEP{cell})*+(?:\r\n?|\n))*+", separator)
    return max(found.end() for found in [rows.match(lines)] if found)


def _quotes_pair_up(data: Bytes, separator: str) -> bool:
    """Whether all quotes are closed, and none stands inside a bare cell, as in 5" wide."""
    octets = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(octets == ord('"'))
    opening = quotes[::2]
    before = octets[opening[opening > 0] - 1].tobytes()
    return len(quotes) % 2 == 0 and not before.translate(None, f'{separator}"\r\n'.encode())


def tidied(data: Bytes, separator: str) -> bytes | None:
    """The rows without spaces that would hide a quote or make a cell; None if there are none."""
    if separator == " ":
        spaces = re.compile(rf"((?<![^ \t\r\n]){QUOTED})|(?<![^\r\n])[ \t]++|([ \t]++)".encode())
        text = spaces.sub(lambda found: found[1] or (b" " if found[2] else b""), data)
        return re.sub(rb" (?=[\r\n]|\Z)", b"", text)
    if not holds(data, b' "'):
        return None
    return _pattern(rf"(?<![^SEP\r\n]) *+({QUOTED})", separator).sub(rb"\1", bytes(data))


def without_blank_rows(data: Bytes, layout: Layout) -> bytes:
    """The rows, with those of only spaces or the wrong number of separators made empty lines."""
    blank = _pattern(
        rf"(?<![^SEP\r\n])({QUOTED})|(?<![^\r\n])[ \tSEP\x1a]++(?![^\r\n])", layout.separator
    )
    separator, count = layout.separator.encode(), len(layout.names) - 1
    return blank.sub(
        lambda row: row[0] if row[1] or row[0].count(separator) == count else b"", data
    )


def _sound_length(data: Bytes, layout: Layout) -> int:
    row = rf"CELL(?:SEPCELL){{{len(layout.names) - 1}}}"
    rows = _pattern(rf"(?:(?:{row})?{_END})*+", layout.separator)
    return max(found.end() for found in [rows.match(data)] if found)


def has_sound_rows(data: Bytes, layout: Layout) -> bool:
    """Whether every row has its quotes closed, and the right number of cells."""
    return _sound_length(data, layout) == len(data)


def check_rows(data: bytes, layout: Layout, name: str, first_line: int) -> None:
    """Refuse the first row that is not sound."""
    if (end := _sound_length(data, layout)) == len(data):
        return
    line = first_line + count_lines(data[:end])
    found = _pattern(rf"CELL(?:SEPCELL)*+{_END}", layout.separator).match(data, end)
    if found is None:
        raise DataError(
            f"{name}, line {line}: a quote is not closed at the end of its cell. Close it; "
            'inside quotes, write a quote as "".'
        )
    record = next(records(head(found[0], 0, name, line), layout.separator), None)
    cells = len(record.raw) if record else found[0].count(layout.separator.encode()) + 1
    raise wrong_width(f"{name}, line {line}", cells, layout)


def _rows(data: Bytes, separator: str) -> Iterator[re.Match[bytes]]:
    """Each row. Empty lines are not rows."""
    row = r"(?=[^\r\n])CELL(?:SEPCELL)*+" if holds(data, b'"') else r"[^\r\n]++"
    return _pattern(row, separator).finditer(data)


def row_offset(data: Bytes, separator: str, row: int) -> int:
    """Where a row starts."""
    return next((at.start() for at in islice(_rows(data, separator), row, None)), 0)


def empty_rows(data: Bytes, separator: str) -> list[int]:
    """The rows in which no cell holds anything."""
    is_empty = _pattern(r'(?:[ \t\x1aSEP]|"[ \t]*+"(?!"))*+', separator).fullmatch
    return [i for i, row in enumerate(_rows(data, separator)) if is_empty(row[0])]


def tail(data: Bytes, separator: str) -> bytes:
    """The last line in which some cell holds anything, and all that follows it."""
    end = len(data)
    while end > 0:
        begin = last_line_start(viewed(data)[: end - 1])
        if bytes(data[begin:end]).strip(_NOTHING + separator.encode()):
            return bytes(data[begin:])
        end = begin
    return b""


def rows_are_lines(data: Bytes, rows: int, layout: Layout, with_empty: bool) -> bool:
    """Whether no line break lies in quotes, given how many rows a parser found."""
    if not holds(data, b'"'):
        return True
    lines = count_lines(data) + (data[-1] not in b"\r\n")
    if lines != rows and not with_empty:
        lines -= sum(counted(data, b"\n\n", b"\n\r", b"\r\r"))
        lines -= data[0] in b"\r\n"
    # A quote that is opened in the last line swallows no other.
    return lines == rows and has_sound_rows(tail(data, layout.separator) or bytes(data), layout)
