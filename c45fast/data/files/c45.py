"""C4.5's own files: STEM.names declares the columns of STEM.data and STEM.test."""

import os
import re
from functools import partial

from c45fast.data.files.arff import csv_cell, split_lines
from c45fast.data.files.layout import Layout, after_bom
from c45fast.data.files.streams import COMPRESSED, Bytes, blocks, counted, decoded, opened
from c45fast.data.limits import MAX_COLUMNS, check_limit
from c45fast.data.options import flag, shown
from c45fast.errors import DataError

# A period ends an entry only before white space, a comment or the end of the line.
_NAME = re.compile(r"((?:\\.?|[^\\,:|.]++|\.(?![\s|]|$))*+)([,:.]|\|.*|$)")
_CELL = re.compile(r"((?:\\.?|[^\\,|]++)*+)(,|\|.*|$)")
_LAST_PERIOD = re.compile(r"(?<!\\)\.\s*$")
_NOT_CSV = (b'"', b"\t", b"  ", b". ")


def names_file(path: str) -> str | None:
    """The .names file that goes with a .data or .test file, whether or not it exists."""
    stem, suffix = os.path.splitext(path)
    if suffix in COMPRESSED:
        stem, suffix = os.path.splitext(stem)
    return f"{stem}.names" if suffix in (".data", ".test", ".cases") else None


def data_file(path: str) -> str:
    """The .data file, if the path is its stem or its .names file; otherwise the path."""
    if path.endswith(".names"):
        return path.removesuffix(".names") + ".data"
    return f"{path}.data" if not os.path.isfile(path) and os.path.isfile(f"{path}.names") else path


def _text(written: str) -> str:
    text = " ".join(written.split())
    return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text


def _entries(text: str) -> list[tuple[int, str | None, list[str]]]:
    """Each entry's line, the name before its colon if it has one, and its values."""
    entries: list[tuple[int, str | None, list[str]]] = []
    is_open = False  # after a comma or a colon, an entry goes on over line ends
    for number, line in enumerate(split_lines(text), 1):
        for written, end in _NAME.findall(line):
            word = _text(written)
            if word and end == ":" and not is_open:
                entries.append((number, word, []))
            elif word and is_open:
                values = entries[-1][2]
                values.append(values.pop() + word if values and values[-1][-1] == ":" else word)
                values[-1] += ":" * (end == ":")
            elif word:
                entries.append((number, None, [word]))
            if word or end == ".":
                is_open = end in (",", ":")
    return entries


def _row(line: str) -> str:
    cells = []
    for written, end in _CELL.findall(line):
        cells.append(written if end == "," else _LAST_PERIOD.sub("", written))
        if end != ",":
            break
    if len(cells) == 1 and not cells[0].strip():
        return ""
    return ",".join("?" if cell.strip() == "?" else csv_cell(_text(cell)) for cell in cells)


def _to_csv(name: str, data: Bytes, first_line: int) -> bytes | None:
    comments, escapes, lf, cr, *others = counted(data, b"|", b"\\", b".\n", b".\r", *_NOT_CSV)
    if comments and not escapes:  # then no bar is escaped
        rows = re.sub(rb"\|[^\r\n]*+", b"", data)
        return _to_csv(name, rows, first_line) or rows
    has_periods = lf or cr or data[-1:] == b"."
    has_two = has_periods and (any(counted(data, b"..\n", b"..\r")) or data[-2:] == b"..")
    if escapes or has_two or any(others):
        return "\n".join(map(_row, split_lines(decoded(data, name, first_line)))).encode()
    if has_periods:
        return bytes(data).removesuffix(b".").replace(b".\n", b"\n").replace(b".\r", b"\r")
    return None


def _read_names(name: str, encoding: str | None) -> list[tuple[int, str | None, list[str]]]:
    with opened(name) as stream:
        content = b"".join(blocks(stream, name, encoding, 2**20))
    return _entries(decoded(content[after_bom(content) :], name))


def declared_values(name: str) -> dict[str | None, list[str]]:
    """The values that a .names file lists for each attribute, in order. The classes are at None."""
    declared = {attribute: values for _, attribute, values in _read_names(name, None)}
    if len(classes := declared.get(None, [])) == 1:
        declared[None] = declared.get(classes[0], classes)
    return {key: list(dict.fromkeys(values)) for key, values in declared.items() if len(values) > 1}


def c45_layout(data: Bytes, path: str, encoding: str | None) -> Layout:
    """The columns that the .names file declares. The class comes last, unless it is one of them."""
    name = names_file(path) or os.path.splitext(path)[0] + ".names"
    entries = _read_names(name, encoding)
    remedy = f"To read the data without it, give 'csv' for {flag('file_format')} and --no-header."
    if len(entries) < 2 or entries[0][1] is not None:
        raise DataError(f"{name} must list the classes, and then the attributes. {remedy}")
    check_limit(len(entries), MAX_COLUMNS, "columns", name)
    words = frozenset({"", "?"})
    layout = Layout("c45", [], words, start=after_bom(data), mark="point")
    layout.to_csv = partial(_to_csv, path)
    for line, attribute, values in entries[1:]:
        if attribute is None or not values:
            raise DataError(
                f"{name}, line {line}: expected 'NAME: continuous.', 'NAME: a, b, c.', "
                f"'NAME: discrete N.' or 'NAME: ignore.', not {shown(attribute or values[0])}. "
                + remedy
            )
        _declare(layout, attribute, values)
    classes = entries[0][2]
    if len(classes) == 1 and classes[0] in layout.names:
        layout.target = classes[0]
    else:
        layout.target = "class"
        while layout.target in layout.names:
            layout.target += "_"
        _declare(layout, layout.target, classes)
    return layout


def _declare(layout: Layout, name: str, values: list[str]) -> None:
    layout.names.append(name)
    keyword = values[0].lower() if len(values) == 1 else ""
    if keyword == "ignore":
        layout.ignored.append(name)
    elif keyword == "continuous":
        layout.declared[name] = "number"
    elif re.fullmatch(r"discrete \d+", keyword):
        layout.declared[name] = "category"
    else:
        layout.declared[name] = frozenset(values)
