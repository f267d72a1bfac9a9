"""The shape of a text file: its separator, its title lines, its header and its declarations."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import NamedTuple

from c45fast.data import numerals
from c45fast.data.files.streams import Bytes, count_lines, decoded
from c45fast.data.frames import positional_names
from c45fast.data.limits import MAX_COLUMNS, MAX_ROW_BYTES, check_limit
from c45fast.data.options import ReadOptions, flag
from c45fast.errors import DataError

SEPARATORS = "\t;|,"  # a comma is last, as it also turns up inside numbers
QUOTED = r'"(?:[^"]++|"")*+"'
SAMPLE_ROWS = 100
NO_HEADER = "If the first line is data, say so with --no-header (header=False in Python)"

_BOM = b"\xef\xbb\xbf"
_ONES = str.maketrans("23456789", "1" * 8)
_YEAR = re.compile(r"(?:19|20)\d\d")
_RULE = re.compile(r"[\s|+:,;]*+(?:[-=_]{2,}+[\s|+:,;]*+)++")  # as SQL shells and Markdown draw it
_SAMPLE_BYTES = 2**16


@dataclass
class Layout:
    """What is known of a file before its rows are read."""

    file_format: str
    names: list[str]
    words: frozenset[str] = frozenset()  # the cells that mean missing
    separator: str = ","
    header: bool = True
    start: int = 0  # the offset of the first row
    skipped: int = 0  # lines above the table
    mark: str | None = None  # the decimal mark that the first rows show
    # Each column's declaration, if it has one: "number", "date", "text", "category", or its values.
    declared: dict[str, str | frozenset[str]] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    target: str | None = None
    weight: str | None = None
    # Takes some lines and the number of the first; gives CSV, unless they are.
    to_csv: Callable[[Bytes, int], bytes | None] | None = None

    @property
    def is_text(self) -> bool:
        """Whether cells are text to interpret."""
        return self.file_format != "parquet"

    @property
    def is_sheet(self) -> bool:
        """Whether it is a table as people lay one out, with nothing declared."""
        return self.file_format in ("csv", "excel")

    @property
    def dot_is_decimal(self) -> bool:
        """Whether 1.200 is a little over one."""
        return self.separator == "," or (
            self.mark == "point" if self.mark else self.separator != ";"
        )

    @property
    def plain_mark(self) -> str | None:
        """The decimal mark of plain numbers, if it is known before their column is seen."""
        if self.mark == "comma":
            return "comma" if self.separator != "," else None
        return "point" if self.dot_is_decimal else None


# Takes a layout and its file's name; gives the positions of the columns that will be read.
Chooser = Callable[[Layout, str], list[int]]


class Record(NamedTuple):
    """One row of text."""

    start: int
    end: int
    raw: list[str]  # its cells, with any quotes
    cells: list[str]  # unquoted and trimmed


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if cell[:1] == '"' == cell[1:][-1:] else cell


def records(text: str, separator: str) -> Iterator[Record]:
    """The rows of some text that are not blank. It is too slow for more than a sample."""
    between = r"[ \t]++" if separator == " " else re.escape(separator)
    inside = r" \t" if separator == " " else between
    cell = re.compile(rf" *+((?:{QUOTED})?[^{inside}\r\n]*+)(?:({between})|\r\n?|\n|\Z)")
    # Most lines have no quotes, or only round whole cells that hold no separator.
    simple = rf'(?:[^"\r\n]++|(?<![^{inside}\r\n])"[^"{inside}\r\n]*+"(?![^{inside}\r\n]))*+'
    simple_line = re.compile(rf"({simple})(?:\r\n?|\n|\Z)" if separator != " " else "(?!)")
    end = 0
    while (start := end) < len(text):
        if found := simple_line.match(text, start):
            raw, end = found[1].split(separator), found.end()
            bare = found[1].replace('"', "").split(separator) if '"' in found[1] else raw
            cells = list(map(str.strip, bare))
        else:
            raw = []
            for found in cell.finditer(text, start):
                raw += [found[1]] if found[1] or separator != " " else []
                if found[2] is None:
                    end = found.end()
                    break
            cells = list(map(_unquoted, map(str.strip, raw)))
        if "".join(raw).strip(' \t"'):
            yield Record(start, end, raw, cells)


def head(data: Bytes, start: int, name: str, first_line: int = 1, lines: int = 0) -> str:
    """Some whole lines from `start`: a sample, and `lines` more."""
    size = _SAMPLE_BYTES
    while True:
        piece = bytes(data[start : start + size])
        if start + size >= len(data):
            return decoded(piece, name, first_line, cut=True)
        found = count_lines(piece)
        if found > lines + 8 or (size >= MAX_ROW_BYTES and found > lines):
            end = max(piece.rfind(b"\n"), piece.rfind(b"\r")) + 1
            return decoded(piece[:end], name, first_line)
        if size >= MAX_ROW_BYTES:
            decoded(piece, name, first_line, cut=True)
            raise too_long(name, first_line + found)
        size *= 4


def too_long(name: str, line: int) -> DataError:
    """The error for a row past the limit."""
    return DataError(
        f"{name}, line {line}: a row is over the limit of {MAX_ROW_BYTES:,} bytes, or a quote in "
        "it is never closed."
    )


def after_bom(data: Bytes) -> int:
    """The offset past any byte-order mark."""
    return len(_BOM) if data[:3] == _BOM else 0


def _usual_width(rows: list[Record]) -> tuple[int, float]:
    """The commonest number of cells, if any row has several, and the share of rows with it."""
    widths = Counter(len(row.raw) for row in rows if len(row.raw) > 1)
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    return width, count / max(len(rows), 1)


def _find_separator(text: str, usual: str | None) -> str:
    def fit(separator: str) -> float:
        return _usual_width(list(islice(records(text, separator), 50)))[1]

    fits = {s: fit(s) for s in dict.fromkeys(SEPARATORS + (usual or "").strip()) if s in text}
    best = max(fits, key=fits.__getitem__, default=",")
    if fits.get(best, 0) < 0.5 and usual in (None, " ") and fit(" ") == 1:
        return " "
    return best


def _could_be_names(row: Record) -> bool:
    cells = [cell for cell in row.cells if cell]
    numbers = [cell for cell in cells if numerals.is_number(cell) and not _YEAR.fullmatch(cell)]
    return len(cells) > 1 and len(numbers) <= len(cells) / 4


def _count_titles(rows: list[Record]) -> int:
    """How many rows stand above the header: short ones, with a row of names below them."""
    width = _usual_width(rows)[0]
    for i, (row, below) in enumerate(pairwise([*rows[:30], rows[-1]])):
        cells, fits = row.cells, len(row.raw) == width
        is_short = sum(map(bool, cells)) <= width / 2 and not (fits and cells[-1])
        set_apart = not fits and (cells[0][:1] == "#" or below.start > row.end)
        is_comment = all(line.cells[0].startswith(("# ", "##")) for line in (row, below))
        if not (is_short or set_apart or is_comment):
            return i if _could_be_names(row) else 0
    return 0


def _names(top: Record, rows: list[Record]) -> list[str]:
    names = top.cells.copy()
    if rows and all(len(row.raw) == len(names) + 1 for row in rows):
        if not any(row.cells[-1] for row in rows):
            names.append("")
        elif all(re.fullmatch(r'"\d+"', row.raw[0]) for row in rows):
            names.insert(0, "")  # R's write.table gives the row names no header cell
    return [name or f"Unnamed: {i}" for i, name in enumerate(names)]


def _is_rule(text: str, top: Record, row: Record, words: frozenset[str]) -> bool:
    """Whether a row is a line under the header, and not a case with dashes for its gaps."""
    has_gap = any(name and cell in words for name, cell in zip(top.cells, row.cells, strict=False))
    return not has_gap and bool(_RULE.fullmatch(text, row.start, row.end))


def _shapes(cells: list[str]) -> set[str]:
    """The few forms that cells have, without the digits that cannot affect a number's mark."""
    text = re.sub(r"[0-9]{4,}", "1111", "\0".join(cells).translate(_ONES))
    return set(text.split("\0")) if cells else set()


def _shown_mark(rows: list[list[str]], words: frozenset[str]) -> str | None:
    """The decimal mark, if the columns that can be read only one way agree on it."""
    marks = set()
    for column in islice(zip(*rows, strict=False), 200):
        cells = _shapes([c for c in set(column) if not c.isdigit() and c.lower() not in words])
        fitting = numerals.marks_that_fit(cells) if all(map(numerals.is_number, cells)) else []
        if len(fitting) == 1:
            marks.add(fitting[0])
    return marks.pop() if len(marks) == 1 else None


def find_layout(
    data: Bytes,
    name: str,
    options: ReadOptions,
    usual_separator: str | None = None,
    is_header: Callable[[list[str]], bool] = lambda cells: True,
) -> Layout:
    """The layout of delimited text. `is_header` judges the first row, if the options do not."""
    start, skip = after_bom(data), options.skip_lines or 0
    text = head(data, start, name, lines=skip)
    above = "".join(line[0] for line in islice(re.finditer(r"[^\r\n]*(?:\r\n?|\n|$)", text), skip))
    hint = re.match(r'"?sep=([\t -~])"?[\r\n]+', text[len(above) :])  # as Excel reads it
    above += hint[0] if hint else ""
    text = text[len(above) :]
    separator = options.separator or (hint[1] if hint else _find_separator(text, usual_separator))
    rows = list(islice(records(text, separator), SAMPLE_ROWS))
    if not rows:
        raise DataError(f"{name} is empty: it has no rows.")
    titles = (
        _count_titles(rows) if options.skip_lines is None and options.header is not False else 0
    )
    header = is_header(rows[titles].cells) if options.header is None else options.header
    top, *rest = rows[titles:] if header else rows
    check_limit(len(top.raw), MAX_COLUMNS, "columns", name)
    end = top.end
    if rest and _is_rule(text, top, rest[0], options.words):
        end = rest.pop(0).end
    body = rest if header else rows
    layout = Layout("csv", _names(top, rest) if header else positional_names(len(top.raw)))
    layout.words, layout.separator, layout.header = options.words, separator, header
    layout.start = start + len((above + text[: end if header else 0]).encode())
    layout.skipped = count_lines(data[: start + len((above + text[: top.start]).encode())])
    layout.mark = options.decimal or _shown_mark([row.cells for row in body], options.words)
    while len(layout.names) > 1 and _is_spare(layout, body):
        layout.ignored.append(layout.names[-1 - len(layout.ignored)])
    return layout


def _is_spare(layout: Layout, rows: list[Record]) -> bool:
    """Whether the last column not yet ignored is only a separator at the end of each line."""
    i = len(layout.names) - 1 - len(layout.ignored)
    unnamed = i > 0 and (not layout.header or layout.names[i] == f"Unnamed: {i}")
    return unnamed and not any("".join(row.raw[i:]).strip(' "') for row in rows)


def wrong_width(place: str, found: int, layout: Layout) -> DataError:
    """The error for a row with too many or too few cells."""
    wanted = len(layout.names)
    remedy = "Correct the row."
    if layout.file_format == "csv" and found == 1:
        remedy = f"Correct it, remove it if it is a note, or see {flag('skip_lines')}."
    elif layout.file_format == "csv":
        remedy = (
            f"Correct the row, put quotes round a cell that holds {layout.separator!r}, or see "
            f"{flag('separator')} and, for lines above the table, --skip-lines."
        )
    return DataError(
        f"{place}: the row has {found} cell{'s' * (found > 1)}, not {wanted}. {remedy}"
    )
