"""Weka's ARFF files, whose rows are rewritten as CSV line for line."""

import re
from dataclasses import dataclass
from datetime import datetime

from c45fast.data.files.layout import Layout, after_bom
from c45fast.data.files.streams import Bytes, counted, decoded, holds
from c45fast.data.limits import MAX_COLUMNS, check_limit
from c45fast.data.options import shown
from c45fast.errors import DataError

WEIGHT = "{weight}"  # the name of the column that holds row weights

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s{{}},%'"][^\s{{}},%]*+|['"]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_DATA = re.compile(rb"(?<![^\r\n])[ \t]*+@data\b[^\r\n]*+(?:\r\n?|\n)?", re.I)
_WEIGHTED = re.compile(rb",[ \t]*+\{[^{} ,]++\}")
_MARKS = (b"'", b"%", b" ", b'"', b"{", b"}", b"\t")
# Rows as Weka writes them: commas between cells, single quotes without escapes, lines of comment.
# Arrow would take a space after a closing quote into the cell, and '?' would then be missing.
_CELL = rb""" *+(?:'[^'"\\\r\n]*+'|[^\s,'"{}%]*+ *+)"""
_USUAL_ROWS = rb"(?:(?:%%[^\r\n]*+|%b(?:,%b){%d}|)(?:[\r\n]|\Z))*+"
_JAVA_DATE = re.compile(r"'[^']*'|([A-Za-z])\1*|%")
_DATE_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "%": "%%"} | {
    letter: f"%{code}" for letter, code in zip("yMdHhmsSaEZXzD", "YmdHIMSfpazzZj", strict=True)
}


def split_lines(text: str) -> list[str]:
    """Lines, however they end, and without the Ctrl-Z that DOS puts after the last."""
    return text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def csv_cell(text: str) -> str:
    """Text in CSV's quotes."""
    return '"' + text.replace('"', '""') + '"'


def _tokens(line: str, place: str) -> list[str]:
    tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise DataError(f"{place}: a quote is not closed.")
    return tokens


def _text(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])


def _items(tokens: list[str], count: int | None = None) -> list[str]:
    """The values among some tokens. Commas part them, or else spaces do."""
    groups: list[list[str]] = [[]]
    for token in tokens:
        groups.append([]) if token == "," else groups[-1].append(token)
    values = [token for group in groups for token in group]
    if len(groups) == 1 or (len(groups) != count and len(values) == count):
        return values
    return [" ".join(group) for group in groups]


def _strptime_format(java: str) -> str:
    def field(found: re.Match[str]) -> str:
        if found[0][0] == "'":
            return found[0][1:-1].replace("%", "%%") or "'"
        return _DATE_FIELDS.get(found[0]) or _DATE_FIELDS.get(found[0][0], found[0])

    return _JAVA_DATE.sub(field, java)


@dataclass
class _Rows:
    """Rewrites rows."""

    name: str
    zeros: list[str]  # what a sparse row leaves out
    date_formats: dict[int, str]
    weighted: bool

    def to_csv(self, data: Bytes, first_line: int) -> bytes | None:
        if not (self.date_formats or self.weighted):
            if not any(counted(data, *_MARKS)):
                return None
            if re.compile(_USUAL_ROWS % (_CELL, _CELL, len(self.zeros) - 1)).fullmatch(data):
                return re.sub(rb"%(?<![^\r\n]%)[^\r\n]*+", b"", data).replace(b"'", b'"')
        lines = enumerate(split_lines(decoded(data, self.name, first_line)), first_line)
        rows = (self._row(line, f"{self.name}, line {number}") for number, line in lines)
        return "\n".join(rows).encode()

    def _row(self, line: str, place: str) -> str:
        tokens, weight = _tokens(line, place), "1"
        if not tokens:
            return ""
        if len(tokens) > 3 and tokens[-1] == "}" and tokens[-3] == "{":
            tokens, weight = tokens[: -4 if tokens[-4] == "," else -3], tokens[-2]
        count = len(self.zeros)
        cells = self._sparse(tokens, place) if tokens[:1] == ["{"] else _items(tokens, count)
        if len(cells) != count:
            raise DataError(f"{place}: the row has {len(cells)} values, for {count} attributes.")
        for i, date_format in self.date_formats.items():
            if cells[i] not in ("?", ""):
                cells[i] = self._date(_text(cells[i]), date_format, place)
        cells += [weight] * self.weighted
        return ",".join(c if c == "?" else csv_cell(c and _text(c)) for c in cells)

    def _sparse(self, tokens: list[str], place: str) -> list[str]:
        cells = self.zeros.copy()
        pairs = [token for token in tokens[1:-1] if token != ","]
        indexes = [int(i) if i.isdecimal() and len(i) < 9 else len(cells) for i in pairs[::2]]
        if tokens[-1] != "}" or len(pairs) % 2 or max(indexes, default=0) >= len(cells):
            raise DataError(
                f"{place}: a sparse row is {{index value, ...}}, with indexes from 0 to "
                f"{len(cells) - 1}."
            )
        for i, value in zip(indexes, pairs[1::2], strict=True):
            cells[i] = value
        return cells

    @staticmethod
    def _date(text: str, date_format: str, place: str) -> str:
        try:
            return datetime.strptime(text, date_format).isoformat()
        except (ValueError, re.error):
            raise DataError(f"{place}: {shown(text)} is not a date as declared.") from None


def arff_layout(data: Bytes, name: str) -> Layout:
    """The attributes that a file's header declares."""
    start = after_bom(data)
    end = _DATA.search(data, start)
    if end is None:
        decoded(data[:4096], name, cut=True)
        raise DataError(f"{name} has no @data line, so it is not a whole ARFF file.")
    layout = Layout("arff", [], frozenset({"", "?"}), start=end.end(), mark="point")
    weighted = holds(data[end.end() :], b"{") and bool(_WEIGHTED.search(data, end.end()))
    rows = _Rows(name, [], {}, weighted)
    statements: list[tuple[str, list[str]]] = []
    for number, line in enumerate(split_lines(decoded(data[start : end.start()], name)), 1):
        place = f"{name}, line {number}"
        if line.lstrip().lower().startswith("@relation") or not (tokens := _tokens(line, place)):
            continue
        if (
            statements
            and "{" in statements[-1][1]
            and statements[-1][1][-1] != "}"
            and "@" not in tokens[0]
        ):
            statements[-1][1].extend(tokens)
        else:
            statements.append((place, tokens))
    check_limit(len(statements), MAX_COLUMNS, "columns", name)
    for place, tokens in statements:
        _declare(layout, rows, tokens, place)
    if not layout.names:
        raise DataError(f"{name} declares no @attribute.")
    if weighted:
        layout.names.append(WEIGHT)
        layout.weight = WEIGHT
    layout.to_csv = rows.to_csv
    return layout


def _declare(layout: Layout, rows: _Rows, tokens: list[str], place: str) -> None:
    if tokens[0].lower() != "@attribute" or len(tokens) < 3:
        raise DataError(f"{place}: expected '@attribute NAME TYPE', not {shown(' '.join(tokens))}.")
    name, kind, zero = _text(tokens[1]), tokens[2].lower().partition("[")[0], "0"
    if kind == "{" and tokens[-1] == "}":
        values = [value for value in _items(tokens[3:-1]) if value] or ["?"]
        layout.declared[name], zero = frozenset(_text(v).strip() for v in values), values[0]
    elif kind in ("numeric", "real", "integer"):
        layout.declared[name] = "number"
    elif kind == "date":
        layout.declared[name], zero = "date", "?"
        if len(tokens) > 3:
            rows.date_formats[len(layout.names)] = _strptime_format(
                " ".join(map(_text, tokens[3:]))
            )
    elif kind == "string":
        layout.declared[name], zero = "text", "?"
    else:
        raise DataError(
            f"{place}: attribute {shown(name)} has the type {shown(' '.join(tokens[2:]))}. "
            "Use numeric, {a, b, c}, string or date."
        )
    layout.names.append(name)
    rows.zeros.append(zero)
