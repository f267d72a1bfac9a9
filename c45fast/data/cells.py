"""What a column of text is: numbers, dates, categories or an identifier.

A tally of the column's cells is the evidence, and the tallies of a table's parts add up. `decide`
turns it into a `Reading`, which converts each part alike.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import filterfalse, islice
from unicodedata import normalize

from c45fast.data import dates, numerals
from c45fast.data.column import CellError, Column, summed
from c45fast.data.options import ReadOptions, flag, shown

FEW_NUMBERS = 20  # up to this many among other text are categories, as in 0, 1, 2, 3+
MANY_VALUES = 100
IDENTIFIER_SHARE = 0.3
IDENTIFIER = "an identifier"
ROW_NUMBERS = "row numbers"

_TRUTH_WORDS = frozenset({"yes", "no", "true", "false"})
_LOOKALIKES = {0xA0: " ", 0x202F: " ", 0x200B: None, 0xFEFF: None} | numerals.FULL_WIDTH
_SHEET_ERROR = re.compile(r"#(?:DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|##+)")
_TWO_LETTERS = re.compile(r"[A-Z]{2}")
# Where a column mixes the words after its numbers, these tell amounts from seats such as 12A.
_KNOWN_UNIT = (
    r"(?i:[kmcµ]?(?:g|m|l|s|w|wh|hz)[²³]?|[kmgt]i?b|lb|oz|in|mi|mph|km/h|°[cf]?|k|bn|h|hr|hour|"
    r"sec|second|min|minute|day|week|month|yr|year|mile|thousand|million|billion)|ft|\W\w+"
)
_UNNAMED = re.compile(r"|Unnamed: 0|\.\.\.1|__index_level_0__")

Tally = Mapping[str, int]


@dataclass(frozen=True)
class Reading:
    """How to convert a column of text."""

    form: str  # "number", "date", "category" or "identifier"
    style: str = ""
    spellings: Mapping[str, str] = field(default_factory=dict)  # variant -> the one that is kept
    unit: str = ""

    def convert(self, column: Column) -> Column:
        """The column's cells as this reading takes them."""
        if self.form not in ("number", "date"):
            texts = column.values
            return column.renamed(
                list(map(self.spellings.get, texts, texts)) if self.spellings else texts
            )
        column = column.without_unused()
        texts = [text.strip() for text in column.values]
        if self.form == "date":
            return dates.parse_dates(texts, self.style).take_codes(column.data)
        numbers = numerals.parse_numbers(texts, self.style, self.unit)
        return Column("number", numbers, style=self.style, unit=self.unit).take_codes(column.data)


def decide(tally: Tally, options: ReadOptions, likely_mark: str | None) -> Reading:
    """How to read a text file's column, from its trimmed cells that are not missing."""
    if are_plainly_names(tally, sum(tally.values())):
        return Reading("identifier")
    are_dates = tally and all(map(dates.is_date, tally))  # quicker than ruling out numbers
    if not are_dates and _are_numbers(tally):
        return _as_numbers(tally, options.decimal or numerals.choose_mark(tally, likely_mark))
    if are_dates or _are_all(tally, dates.is_date, "a date or time"):
        return Reading("date", options.date_order or dates.choose_order(tally))
    if _is_identifier(tally):
        return Reading("identifier")
    return Reading("category", spellings=spellings(tally, options.letter_case))


def decide_in_frame(tally: Tally) -> Reading:
    """How to read a frame's text. It is categories, unless there are too many for that."""
    if are_plainly_names(tally, sum(tally.values())):
        return Reading("identifier")
    if len(tally) > FEW_NUMBERS:
        texts = summed(list(map(str.strip, tally)), tally.values())
        if _are_numbers(texts):
            plain = all(map(numerals.PLAIN.fullmatch, texts))
            return _as_numbers(texts, "point" if plain else numerals.choose_mark(texts, None))
    return Reading("identifier" if _is_identifier(tally) else "category")


def are_plainly_names(texts: Collection[str], rows: int) -> bool:
    """Whether nearly every row differs, and a thousand spread over them show no order."""
    if len(texts) < max(10_000, 0.9 * rows):
        return False
    sample = [text.strip() for text in islice(texts, 0, None, len(texts) // 1000)]
    ordered = sum(numerals.unit_of(text) is not None or dates.is_date(text) for text in sample)
    return ordered < len(sample) / 4


def _as_numbers(texts: Collection[str], mark: str) -> Reading:
    written = filterfalse(numerals.PLAIN.fullmatch, texts)
    return Reading("number", mark, unit=next(filter(None, map(numerals.unit_of, written)), ""))


def _are_numbers(tally: Tally) -> bool:
    if _are_all(tally, numerals.is_number, "a number"):
        return not _are_codes(tally)
    return len(tally) > FEW_NUMBERS and _are_measures(tally)


def _are_measures(tally: Tally) -> bool:
    """Whether the cells are numbers with a unit, such as 70 kg. Strays are refused."""
    units, room = Counter[str](), sum(tally.values()) / 2
    for text, count in tally.items():
        if unit := numerals.unit_of(text):
            units[unit] += count
        elif (room := room - count) < 0:
            return False
    if not units or (len(units) > 1 and not re.fullmatch(_KNOWN_UNIT, units.most_common(1)[0][0])):
        return False
    return _are_all(tally, lambda text: numerals.unit_of(text) is not None, "a number")


def _are_all(tally: Tally, test: Callable[[str], bool], wanted: str) -> bool:
    """Whether every cell passes. Many values that do, with strays among them, are refused."""
    room = sum(tally.values()) / 2
    strays = []
    for text in filterfalse(test, tally):
        strays.append(text)
        room -= tally[text]
        if room < 0:
            return False
    few = 0 if all(map(_SHEET_ERROR.fullmatch, strays)) else FEW_NUMBERS
    if strays and len(tally) - len(strays) > few:
        raise numerals.stray(strays[0], wanted)
    return not strays


def _are_codes(numbers: Collection[str]) -> bool:
    padded = any(map(numerals.ZERO_PADDED.fullmatch, numbers))
    return padded and all(map(str.isdigit, numbers))


def _is_identifier(tally: Tally) -> bool:
    return len(tally) > MANY_VALUES and len(tally) >= IDENTIFIER_SHARE * sum(tally.values())


def same_text(text: str) -> str:
    """Text without the differences that mean nothing: no-break spaces, accents' encoding, width."""
    return text if text.isascii() else normalize("NFC", text.translate(_LOOKALIKES)).strip()


def spellings(tally: Tally, letter_case: str | None) -> dict[str, str]:
    """For values that look alike or differ only in letter case, the commonest spelling of each."""
    keys = list(map(same_text, tally))
    if letter_case != "keep":
        keys = list(map(str.lower, keys))
    if len(set(keys)) == len(keys):
        return {}
    kept: dict[str, str] = {}
    variants = {}
    pairs = zip(tally, keys, strict=True)
    for text, key in sorted(pairs, key=lambda pair: (-tally[pair[0]], pair[0].swapcase())):
        first = variants[text] = kept.setdefault(key, text)
        if letter_case is None and same_text(first) != same_text(text) and key not in _TRUTH_WORDS:
            raise CellError(
                f"and {shown(first)} differ only in letter case. Say 'merge' (one value) or "
                f"'keep' (two) with {flag('letter_case')}.",
                text,
            )
    return variants


def na_is_a_code(values: Collection[str], options: ReadOptions) -> bool:
    """Whether NA, among a column's other values, is a code like US and EU."""
    others = [value for value in values if value != "NA" and value.lower() not in options.words]
    are_codes = all(_TWO_LETTERS.fullmatch(value) for value in others)
    return options.missing_words is None and are_codes and bool(set(others) - {"NO", "OK"})


def is_unnamed(name: str) -> bool:
    """Whether a name is one that a program gave to a column that had none."""
    return bool(_UNNAMED.fullmatch(name)) or name.startswith("Unnamed: ")


def numbers_the_rows(name: str, column: Column) -> bool:
    """Whether a first column is the index that pandas and R write: no name, no value twice."""
    if not _UNNAMED.fullmatch(name) or column.kind != "number" or column.gaps().any():
        return False
    return bool((column.data == column.data.round()).all()) and (
        len(column.as_categories().tally()) == len(column.data)
        or bool((column.data[1:] - column.data[:-1] == 1).mean() > 0.5)
    )


def notice(left_out: Iterable[tuple[str, str]]) -> str:
    """What to tell the user of the columns that were left out unasked, if any were."""
    unasked = (IDENTIFIER, ROW_NUMBERS)
    found = [f"{shown(name)} ({why})" for name, why in left_out if why in unasked]
    remedy = f"To keep a column, name it in {flag('categorical')}."
    return f"Left out: {', '.join(found)}. {remedy}" if found else ""
