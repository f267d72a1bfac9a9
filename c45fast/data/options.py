"""How to read a file: the options of `read_table`, of the command line and of a saved model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any

from c45fast import amounts
from c45fast.errors import DataError, OptionError

MISSING_WORDS = ("?", "NA", "N/A", "NaN", "null", "#N/A")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


def _option(help: str, form: str, metavar: str = "", choices: tuple[str, ...] = ()) -> Any:
    metadata = {"help": help, "form": form, "metavar": metavar, "choices": choices}
    return field(default=None, metadata=metadata)


@dataclass(frozen=True)
class ReadOptions:
    """The reading options. None leaves each to the file.

    A field's metadata has its `help`, `metavar`, `choices` and `form`: "text", "list", "number" or
    "switch". A column is given by its name, or by its position from 0 (from the end if negative).
    A list may be one string with commas.
    """

    target: str | None = _option("the class column (default: the last)", "text", "COLUMN")
    ignore: Sequence[str] | None = _option("columns to leave out", "list", "COLUMNS")
    categorical: Sequence[str] | None = _option(
        "columns to take as categories, whatever they hold", "list", "COLUMNS"
    )
    weight: str | None = _option("the column that holds each row's weight", "text", "COLUMN")
    missing_words: Sequence[str] | None = _option(
        f"words that mean a missing value, in place of {' '.join(MISSING_WORDS[1:])}; "
        "an empty cell and ? always do",
        "list",
        "WORDS",
    )
    separator: str | None = _option(
        "the character between cells, or 'tab' or 'space' (default: found in the file)",
        "text",
        "CHAR",
    )
    encoding: str | None = _option("the text encoding (default: utf-8)", "text", "NAME")
    header: bool | None = _option(
        "whether the first line names the columns; if not, they are x0, x1, ...", "switch"
    )
    skip_lines: int | None = _option(
        "how many lines stand above the table (default: found in the file)", "number", "N"
    )
    sheet: str | None = _option("the sheet of a workbook that has several", "text", "NAME")
    letter_case: str | None = _option(
        "merge or keep values that differ only in letter case", "text", choices=("merge", "keep")
    )
    date_order: str | None = _option(
        "how to read 01/02/2024: day or month first", "text", choices=("dmy", "mdy")
    )
    decimal: str | None = _option(
        "the decimal mark, which settles 1,200 and 1.200", "text", choices=("point", "comma")
    )
    file_format: str | None = _option(
        "the kind of file (default: by its name and first bytes)",
        "text",
        choices=("csv", "parquet", "arff", "c45", "excel"),
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            if (value := getattr(self, option.name)) is not None:
                object.__setattr__(self, option.name, _checked(option.name, option.metadata, value))
        if self.separator is not None:
            separator = _SEPARATOR_NAMES.get(self.separator, self.separator)
            if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
                raise OptionError(f"separator must be one character or 'tab', not {separator!r}.")
            object.__setattr__(self, "separator", separator)
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise OptionError(f"Unknown encoding {self.encoding!r}; try cp1252.") from None

    @property
    def words(self) -> frozenset[str]:
        """The cells that mean a missing value, in lower case."""
        given = MISSING_WORDS if self.missing_words is None else self.missing_words
        parts = (part for word in given for part in (word, *word.split(",")))
        return frozenset(part.strip().lower() for part in parts) | {"", "?"}


def _checked(name: str, metadata: Any, value: Any) -> Any:
    form, choices = metadata["form"], metadata["choices"]
    if choices and value not in choices:
        raise OptionError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    if form == "list":
        many = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(str, value if many else [value]))
    if form == "text" and isinstance(value, str | Integral):
        return str(value)
    if form == "switch" and isinstance(value, bool):
        return value
    if form == "number" and isinstance(value, int) and value >= 0:
        return value
    wanted = {"text": "a name", "switch": "True or False", "number": "a whole number, 0 or more"}
    raise OptionError(f"{name} must be {wanted[form]}, not {value!r}.")


def flag(name: str) -> str:
    """An option as a message names it, for both kinds of user if Python has it too."""
    in_python = "" if name == "carry" else f" ({name}= in Python)"
    return f"--{name.replace('_', '-')}{in_python}"


def shown(cell: object) -> str:
    """A cell or a name, quoted and short enough for a message."""
    text = str(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Sequence[str]) -> str:
    """The first few of some names, for a message."""
    return amounts.listed([shown(name) for name in names[:12]], len(names))


def loosely(name: str) -> str:
    """A name without its letter case and spacing."""
    return " ".join(name.split()).casefold()


def find_column(names: Sequence[str], key: str, option: str, where: str) -> int:
    """The position of the column that an option gives by name or position."""
    if key in names:
        return names.index(key)
    alike = [i for i, name in enumerate(names) if loosely(name) == loosely(key)]
    if len(alike) == 1:
        return alike[0]
    digits = key.removeprefix("-")
    if digits.isdecimal() and len(digits) < 10 and -len(names) <= int(key) < len(names):
        return int(key) % len(names)
    from difflib import get_close_matches

    close = get_close_matches(key, names, 1)
    hint = f"Did you mean {shown(close[0])}? " if close else ""
    raise DataError(
        f"{where} has no column {shown(key)}, given for {flag(option)}. "
        f"{hint}Its columns are {listed(names)}."
    )
