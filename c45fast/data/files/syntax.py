"""Delimited text as bytes: where its rows end, and which of them is malformed."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from c45fast.data.files.layout import QUOTED, Layout, head, records, wrong_width
from c45fast.data.files.streams import Bytes, count_lines, counted, holds, line_break
from c45fast.errors import DataError

_NOTHING = b' \t\r"\x1a'
_END = r"(?:\r\n?|\n|\Z)"


def _pattern(template: str, separator: str) -> re.Pattern[bytes]:
    """A pattern in which SEP is the separator and CELL a well-formed cell."""
    cell = rf'(?:{QUOTED} *+(?=[SEP\r\n]|\Z)|(?:"(?:[^"\r\n]++|"")*+"|(?!"))[^SEP\r\n]*+)'
    return re.compile(template.replace("CELL", cell).replace("SEP", re.escape(separator)).encode())


def last_row_end(data: bytes, start: int, layout: Layout) -> int:
    """The offset past the last row that is surely complete."""
    end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1), start - 1) + 1
    if layout.to_csv or data.find(b'"', start) < 0 or _quotes_pair_up(data, start, end, layout):
        return end
    cell = rf' *+(?:{QUOTED}|(?!"))[^SEP\r\n]*+'
    rows = _pattern(rf"(?:{cell}(?:SEP{cell})*+(?:\r\n?|\n))*+", layout.separator)
    return max(found.end() for found in [rows.match(data, start, end)] if found)


def _quotes_pair_up(data: bytes, start: int, end: int, layout: Layout) -> bool:
    """Whether all quotes are closed, and none stands inside a bare cell, as in 5" wide."""
    octets = np.frombuffer(data, np.uint8)[start:end]
    quotes = np.flatnonzero(octets == ord('"'))
    opening = quotes[::2]
    before = octets[opening[opening > 0] - 1].tobytes()
    return len(quotes) % 2 == 0 and not before.translate(None, f'{layout.separator}"\r\n'.encode())


def tidied(data: Bytes, start: int, separator: str) -> bytes | None:
    """The rows without spaces that would hide a quote or make a cell; None if there are none."""
    if separator == " ":
        spaces = re.compile(rf"((?<![^ \t\r\n]){QUOTED})|(?<![^\r\n])[ \t]++|([ \t]++)".encode())
        text = spaces.sub(lambda found: found[1] or (b" " if found[2] else b""), data[start:])
        return re.sub(rb" (?=[\r\n]|\Z)", b"", text)
    if not holds(data, start, b' "'):
        return None
    return _pattern(rf"(?<![^SEP\r\n]) *+({QUOTED})", separator).sub(rb"\1", data[start:])


def without_blank_rows(data: bytes, layout: Layout) -> bytes:
    """The rows, with those of only spaces or the wrong number of separators made empty lines."""
    blank = _pattern(
        rf"(?<![^SEP\r\n])({QUOTED})|(?<![^\r\n])[ \tSEP\x1a]++(?![^\r\n])", layout.separator
    )
    separator, count = layout.separator.encode(), len(layout.names) - 1
    return blank.sub(
        lambda row: row[0] if row[1] or row[0].count(separator) == count else b"", data
    )


def check_rows(data: Bytes, start: int, layout: Layout, name: str, first_line: int) -> None:
    """Refuse the first row with an open quote or the wrong number of cells."""
    row = rf"CELL(?:SEPCELL){{{len(layout.names) - 1}}}"
    good = _pattern(rf"(?:(?:{row})?{_END})*+", layout.separator).match(data, start)
    if good is None or good.end() == len(data):
        return
    line = first_line + count_lines(data, start, good.end())
    found = _pattern(rf"CELL(?:SEPCELL)*+{_END}", layout.separator).match(data, good.end())
    if found is None:
        raise DataError(
            f"{name}, line {line}: a quote is not closed at the end of its cell. Close it; "
            'inside quotes, write a quote as "".'
        )
    record = next(records(head(found[0], 0, name, line), layout.separator), None)
    cells = len(record.raw) if record else found[0].count(layout.separator.encode()) + 1
    raise wrong_width(f"{name}, line {line}", cells, layout)


def _rows(data: Bytes, start: int, separator: str) -> Iterator[re.Match[bytes]]:
    """Each row. Empty lines are not rows."""
    quoted = data.find(b'"', start) >= 0
    rows = _pattern(r"(?=[^\r\n])CELL(?:SEPCELL)*+" if quoted else r"[^\r\n]++", separator)
    return rows.finditer(data, start)


def row_offset(data: Bytes, start: int, separator: str, row: int) -> int:
    """Where a row starts."""
    return next((at.start() for at in islice(_rows(data, start, separator), row, None)), start)


def empty_rows(data: Bytes, start: int, separator: str) -> list[int]:
    """The rows in which no cell holds anything."""
    is_empty = _pattern(r'(?:[ \t\x1aSEP]|"[ \t]*+"(?!"))*+', separator).fullmatch
    return [i for i, row in enumerate(_rows(data, start, separator)) if is_empty(row[0])]


def tail(data: Bytes, start: int, separator: str) -> bytes:
    """The last line in which some cell holds anything, and all that follows it."""
    end, mark = len(data), line_break(data, start)
    while end > start:
        begin = max(data.rfind(mark, start, end) + 1, start)
        if data[begin:end].strip(_NOTHING + separator.encode()):
            return data[begin:]
        end = begin - 1
    return data[start:]


def has_lines(data: Bytes, start: int, rows: int, with_empty: bool) -> bool:
    """Whether there are just so many lines, with the empty ones or without."""
    lines = count_lines(data, start, len(data) - 1) + (len(data) > start)
    if lines != rows and not with_empty:
        lines -= sum(counted(data, start, [b"\n\n", b"\n\r\n"]))
        lines -= data[start : start + 2].startswith((b"\n", b"\r\n"))
    return lines == rows


def may_cut_a_cell(data: Bytes, start: int, block_size: int) -> bool:
    """Whether some block ends in a line with an odd number of quotes."""
    mark = line_break(data, start)
    for cut in range(start + block_size, len(data), block_size):
        begin, end = max(data.rfind(mark, start, cut), start), data.find(mark, cut)
        if counted(data, begin, [b'"'], end if end >= 0 else None)[0] % 2:
            return True
    return False
