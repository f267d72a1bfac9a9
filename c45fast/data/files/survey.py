"""Typing a file's column: evidence from each part, one decision, and each part converted by it.

Evidence and plans are plain data, so the parts need not be in one process.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from c45fast.data import cells, dates, numerals
from c45fast.data.arrays import as_text
from c45fast.data.cells import Reading
from c45fast.data.column import CellError, Column, code_type, summed
from c45fast.data.files.delimited import LITERAL
from c45fast.data.files.layout import Layout
from c45fast.data.options import ReadOptions, listed


@dataclass
class Evidence:
    """What some rows show of a column."""

    kinds: set[tuple[str, bool]] = field(default_factory=set)  # of the parts that hold a value
    tally: Counter[Any] = field(default_factory=Counter)  # of the text that is to be interpreted
    declared: bool = False

    @classmethod
    def of(cls, column: Column) -> Self:
        """The evidence of one part."""
        if column.kind == "category" and not column.declared:
            tally = Counter(column.tally())
            return cls({("category", False)} if tally else set(), tally)
        return cls(
            set() if column.is_empty() else {(column.kind, column.utc)}, declared=column.declared
        )

    def add(self, other: Self) -> None:
        """Take in another part's evidence."""
        self.kinds |= other.kinds
        self.tally.update(other.tally)
        self.declared |= other.declared


@dataclass(frozen=True)
class Plan:
    """How to convert a column in every part."""

    reading: Reading | None = None  # None if it has its type already
    words: frozenset[str] | None = None  # the missing-value words, if its text is a file's
    spared: frozenset[str] = frozenset()  # cells that look like such words but are values

    def convert(self, column: Column) -> Column:
        """One part's column in its final form."""
        if self.reading is None or column.kind != "category":
            return column
        return self.reading.convert(self.cleaned(column))

    def cleaned(self, column: Column) -> Column:
        """Text trimmed, with the missing-value words made missing."""
        if self.words is None:
            return column
        words, spared = self.words, self.spared
        texts = list(map(str.strip, column.values))
        if words.isdisjoint(map(str.lower, texts)) and LITERAL not in "".join(texts):
            return replace(column, values=texts)
        return column.renamed(
            [
                None
                if text.lstrip(LITERAL).lower() in words and text not in spared
                else text.lstrip(LITERAL)
                for text in texts
            ]
        )


def missing_words(layout: Layout, texts: Collection[str]) -> frozenset[str]:
    """The layout's words, and the cells that are the same number as one: -999.0 for -999."""
    numbers = {float(word) for word in layout.words if numerals.PLAIN.fullmatch(word)}
    plain = filter(numerals.PLAIN.fullmatch, map(str.strip, texts if numbers else ()))
    return layout.words | {text.lower() for text in plain if float(text) in numbers}


def likely_mark(layout: Layout, texts: Collection[str]) -> str | None:
    """The decimal mark for numbers that could have either."""
    is_plain = layout.dot_is_decimal and all(map(numerals.PLAIN.fullmatch, texts))
    return "point" if is_plain else layout.mark


def decide(evidence: Evidence, layout: Layout, options: ReadOptions, declared: Any) -> Plan:
    """The plan for a column. `declared` is as in `Layout`, or None."""
    if len(evidence.kinds) > 1:
        kinds = sorted(kind + " with a zone" * utc for kind, utc in evidence.kinds)
        raise CellError(f"its type differs from file to file: {listed(kinds)}.")
    if not layout.is_text:
        is_text = evidence.tally and all(isinstance(value, str) for value in evidence.tally)
        free = is_text and not (declared or evidence.declared)
        return Plan(cells.decide_in_frame(evidence.tally) if free else None)
    words = missing_words(layout, evidence.tally)
    tally, wordlike = _trimmed(evidence.tally, words)
    spared = {text for text in wordlike if text.startswith(LITERAL)}
    if "NA" in wordlike and cells.na_is_a_code(tally, options):
        spared.add("NA")
    reading = _reading(tally, layout, options, declared)
    if reading.form in ("number", "date") and not tally and spared and not declared:
        reading = Reading("category")
    return Plan(reading, words, frozenset(spared if reading.form == "category" else ()))


def _trimmed(raw: Counter[str], words: frozenset[str]) -> tuple[dict[str, int], list[str]]:
    """The tally of the trimmed values, and apart from it the cells that may mean missing."""
    tally = summed(list(map(str.strip, raw)), raw.values())
    wordlike = [text for text in tally if text.lower() in words or text[0] == LITERAL]
    for text in wordlike:
        del tally[text]
    return tally, wordlike


def _reading(tally: dict[str, int], layout: Layout, options: ReadOptions, declared: Any) -> Reading:
    if declared is None:
        return cells.decide(tally, options, likely_mark(layout, tally))
    if declared == "number":
        return Reading("number", options.decimal or "point")
    if declared == "date":
        return Reading("date", options.date_order or dates.choose_order(tally))
    if declared == "text":
        return cells.decide_in_frame(tally)
    if isinstance(declared, frozenset):
        return Reading("category", spellings=_as_declared(tally, declared))
    return Reading("category", spellings=cells.spellings(tally, options.letter_case or "keep"))


def _as_declared(texts: Collection[str], values: frozenset[str]) -> dict[str, str]:
    """The declared value that each other text stands for, if they look alike but for case."""

    def key(text: str) -> str:
        return cells.same_text(text).lower()

    if not (strays := [text for text in texts if text not in values]):
        return {}
    keys = Counter(map(key, values))
    alike = {key(value): value for value in values if keys[key(value)] == 1}
    for text in strays:
        if key(text) not in alike:
            problem = f"is not among the declared values, {listed(sorted(values))}. Declare it."
            raise CellError(problem, text)
    return {text: alike[key(text)] for text in strays}


def joined(columns: Sequence[Column]) -> Column:
    """The parts of a converted column, end to end."""
    if len(columns) == 1:
        return columns[0]
    model = next((column for column in columns if not column.is_empty()), columns[0])
    pieces: list[NDArray[Any]] = []
    if model.kind != "category":
        for column in columns:
            pieces.append(
                column.numbers() if column.kind == model.kind else np.full(len(column.data), np.nan)
            )
        return replace(model, data=np.concatenate(pieces), missing=None)
    codes: dict[Any, int] = {}
    for column in map(Column.as_categories, columns):
        own = [codes.setdefault(value, len(codes)) for value in column.values]
        pieces.append(column.recoded(own, len(codes)))
    values = list(codes) if len(set(map(type, codes))) < 2 else list(map(as_text, codes))
    return replace(model, data=np.concatenate(pieces, dtype=code_type(len(codes))), values=values)
