"""Names, text and numbers, written so that all three engines read the same thing."""

import math
import re
from collections.abc import Iterable

from c45fast.data.schema import Category
from c45fast.errors import ExportError

_NOT_SQL = re.compile(r"[\x00\ud800-\udfff]")
_EXACT = 2**53
_WIDEST_SHIFT = 62  # the greatest power of two that is a 64-bit integer


def _quoted(text: str, quote: str) -> str:
    if found := _NOT_SQL.search(text):
        raise ExportError(f"SQL cannot hold the character {found[0]!a} in {text!a}.")
    return quote + text.replace(quote, quote * 2) + quote


def identifier(name: str) -> str:
    """The name of a table or column."""
    if not name:
        raise ExportError("SQL cannot refer to a table or column whose name is empty.")
    return _quoted(name, '"')


def string(text: str) -> str:
    """A text literal."""
    return _quoted(text, "'")


def label(value: Category) -> str:
    """A class or a decision, in its own type."""
    if isinstance(value, float):  # a bare literal would be a decimal
        return double(exact(value))
    return string(value) if isinstance(value, str) else str(value).upper()


def double(expression: object) -> str:
    """An expression cast to a 64-bit float."""
    return f"CAST({expression} AS DOUBLE PRECISION)"


def approximate(number: float) -> str:
    """A literal that may be read a last digit out. Without an exponent it would be a decimal."""
    text = repr(number)
    return text if "e" in text else text.removesuffix(".0") + "e0"


def exact(number: float) -> str:
    """An expression whose value is just this double."""
    digits, scaling = exact_parts(number)
    return double(digits) + scaling if scaling else str(digits)


def exact_parts(number: float) -> tuple[int, str]:
    """A whole number, and the arithmetic that makes just this double of it.

    SQLite does not always round a decimal literal to the nearest double. It does read integers
    exactly, and the quotient of two exact doubles is rounded in the same way everywhere.
    """
    if math.isinf(number):
        # SQLite reads the word as 0 and has to overflow; the others refuse to overflow.
        word, overflow = double("'Infinity'"), double("'9e' || '999'")
        return 1 if number > 0 else -1, f" * COALESCE(NULLIF({word}, 0), {overflow})"
    if number.is_integer() and abs(number) < 2**63:
        return int(number), ""
    whole, _, decimals = repr(number).partition(".")
    if decimals.isdigit() and max(abs(int(whole + decimals)), 10 ** len(decimals)) <= _EXACT:
        return int(whole + decimals), f" / {10 ** len(decimals)}"
    fraction, exponent = math.frexp(number)
    whole_shifts, last_shift = divmod(abs(exponent - 53), _WIDEST_SHIFT)
    factors = [2**_WIDEST_SHIFT] * whole_shifts + [2**last_shift]
    operator = "*" if exponent > 53 else "/"
    return int(fraction * _EXACT), "".join(f" {operator} {factor}" for factor in factors)


def case(
    subject: str, outcomes: Iterable[tuple[object, object]], otherwise: object = "NULL"
) -> str:
    """A CASE expression. With an empty subject, each outcome begins with a condition."""
    whens = " ".join(f"WHEN {when} THEN {then}" for when, then in outcomes)
    head = f"CASE {subject}" if subject else "CASE"
    return f"{head} {whens} ELSE {otherwise} END" if whens else str(otherwise)
