"""New data, read in batches by a model's schema."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data import cells, dates, numerals
from c45fast.data.arrow import to_arrow
from c45fast.data.cells import Reading
from c45fast.data.column import CellError, Column
from c45fast.data.encode import match_labels
from c45fast.data.files import totals
from c45fast.data.files.delimited import LITERAL, TextPart
from c45fast.data.files.parts import Part, open_parts
from c45fast.data.files.places import Finder, Places
from c45fast.data.files.survey import Plan, likely_mark, missing_words
from c45fast.data.labels import checked_weights
from c45fast.data.match import conform, read_categories, texts_to_read
from c45fast.data.options import ReadOptions
from c45fast.data.schema import Attribute, Schema

BATCH_BYTES = 2**24


@dataclass(frozen=True)
class Batch:
    """Some rows of new data, in the file's order."""

    rows: int
    columns: list[NDArray[Any]]
    labels: NDArray[np.int32] | None  # as `encode_labels` gives them
    weights: NDArray[np.float64] | None  # if the options name a weight column
    carried: dict[str, Any]  # the chosen columns as they are written, in Arrow's large strings
    unseen: dict[str, int]  # by column, the cells whose category training never saw
    is_case: NDArray[np.bool_]  # for each row of the file; empty rows and totals are passed over


def read_batches(
    paths: Any,
    schema: Schema,
    options: ReadOptions | None = None,
    *,
    labels: bool | None = False,
    carry: Sequence[str] = (),
    size: int = BATCH_BYTES,
) -> Iterator[Batch]:
    """Read files by a model's schema, about `size` bytes at a time. There is at least one batch.

    With `labels` True the class column is needed; with None it is read if it is there. The
    training file's missing-value words hold unless the options give others.
    """
    reader = _Reader(schema, options or ReadOptions(), labels, carry)
    finder = reader.finder
    for part in open_parts(paths, reader.options, size, finder.find_layout, finder.needed):
        yield reader.batch(part)


class _Reader:
    def __init__(
        self, schema: Schema, options: ReadOptions, labels: bool | None, carry: Sequence[str]
    ) -> None:
        self.schema = schema
        self.trained = schema.source.options if schema.source else ReadOptions()
        if options.missing_words is None:
            options = replace(options, missing_words=self.trained.missing_words)
        self.options, self.finder = options, Finder(schema, options, labels, carry)
        self._styles: dict[tuple[str, str], str] = {}  # by file and column, once a batch shows it
        self._sums: dict[str, totals.Sums] = {}  # by file

    def batch(self, part: Part) -> Batch:
        places = self.finder.places(part.layout, part.name)
        pairs = zip(places.attributes, self.schema.attributes, strict=True)
        as_text = {i for i, attribute in pairs if self._as_text(part, attribute)}
        raw = part.read(places.read, as_text | places.others)
        if isinstance(part, TextPart) and part.layout.is_sheet and len(places.names) > 1:
            return self._sheet_batch(part, places, raw)
        return self._encoded(part, places, raw, np.ones(part.rows, bool))

    def _sheet_batch(self, part: TextPart, places: Places, raw: dict[int, Column]) -> Batch:
        """The rows that are not empty, less the last if it proves to be the file's totals."""
        is_case = np.ones(part.rows, bool)
        if totals.blank_rows(raw.values(), is_case).any():
            is_case[part.empty_rows()] = False
        end, earlier = totals.filled_length(~is_case), self._sums.get(part.name, totals.Sums())
        labelled = self._total_labels(part.last_cells(), places)
        texts = part.read(labelled, labelled).values() if labelled else ()
        if any(totals.ends_with_label(column.take(slice(end))) for column in texts):
            is_case[end - 1] = False
            batch = self._encoded(part, places, raw, is_case)
            above = earlier.plus(self._figures(batch, part, places, raw))
            last = {i: raw[i].take(slice(end - 1, end)) for i in above.found}
            if any(above.is_sum(i, totals.figures(last[i], part.layout)[0]) for i in last):
                self._sums.pop(part.name, None)
                return batch
            is_case[end - 1] = True
        batch = self._encoded(part, places, raw, is_case)
        self._sums[part.name] = earlier.plus(self._figures(batch, part, places, raw))
        return batch

    def _total_labels(self, row: list[str], places: Places) -> list[int]:
        """Where a row says "Total". One with a category or class of the model's is a case."""
        labelled = [i for i, cell in enumerate(row) if totals.is_label(cell)]
        each = zip(places.attributes, self.schema.attributes, strict=True)
        held = [(attribute, row[i : i + 1]) for i, attribute in each]
        for attribute, texts in [*held, (self.schema.class_attribute, row)] if labelled else ():
            known = {value.casefold() for value in attribute.values if isinstance(value, str)}
            if any(text and text.casefold() in known for text in texts):
                return []
        return labelled

    def _figures(
        self, batch: Batch, part: Part, places: Places, raw: dict[int, Column]
    ) -> dict[int, NDArray[Any]]:
        """The columns that a sheet might sum, by position."""
        numbers, texts = {}, set(places.others)
        each = zip(places.attributes, self.schema.attributes, batch.columns, strict=True)
        for i, attribute, data in each:
            if attribute.kind == "number":
                numbers[i] = data
            elif attribute.values and numerals.unit_of(str(attribute.values[0])) is not None:
                texts.add(i)
        return numbers | {i: totals.figures(raw[i].take(batch.is_case), part.layout) for i in texts}

    def _encoded(
        self, part: Part, places: Places, raw: dict[int, Column], is_case: NDArray[np.bool_]
    ) -> Batch:
        rows, schema = np.flatnonzero(is_case), self.schema
        texts = part.cells(places.carried.values()) if places.carried else []
        if len(rows) < part.rows:
            raw = {i: column.take(rows).without_unused() for i, column in raw.items()}
            texts = [column.take(to_arrow(Column("number", rows))) for column in texts]
        columns, unseen, labels, weights, i = [], dict[str, int](), None, None, 0
        try:
            for attribute, i in zip(schema.attributes, places.attributes, strict=True):
                data, count = conform(attribute, self._typed(part, attribute, raw[i]), in_file=True)
                columns.append(data)
                unseen |= {attribute.name: count} if count else {}
            if places.target is not None:
                classes = self._typed(part, schema.class_attribute, raw[i := places.target])
                labels = match_labels(schema, classes, in_file=True)
            if places.weight is not None:
                column = self._typed(part, Attribute(places.names[i := places.weight]), raw[i])
                weights = checked_weights(column, None if labels is None else classes.gaps())
        except CellError as error:
            row = raw[i].row_of(error)
            place = part.place(None if row is None else int(rows[row]))
            raise error.placed(place, places.names[i], training=False) from None
        carried = dict(zip(places.carried, texts, strict=True))
        return Batch(len(rows), columns, labels, weights, carried, unseen, is_case)

    def _as_text(self, part: Part, attribute: Attribute) -> bool:
        return attribute.is_categorical or self._likely_mark(part, attribute) == "comma"

    def _likely_mark(self, part: Part, attribute: Attribute) -> str | None:
        """The decimal mark of the training file, if this one is of its kind and shows no other."""
        same_kind = part.layout.separator == self.trained.separator and not part.layout.mark
        mark = attribute.style or self.trained.decimal
        return mark if same_kind and attribute.form == "number" else None

    def _typed(self, part: Part, attribute: Attribute, column: Column) -> Column:
        """A text file's cells, interpreted as the attribute's were."""
        if column.kind != "category" or not part.layout.is_text:
            return column
        words = missing_words(part.layout, column.values)
        column = Plan(None, words, self._spared(attribute, words, column)).cleaned(column)
        if attribute.is_categorical:
            texts = texts_to_read(attribute, column)
            style = self._style(part, attribute, texts) if texts else None
            return read_categories(attribute, column, style)
        style = self._style(part, attribute, list(column.values))
        return Reading(attribute.form, style, unit=attribute.unit).convert(column)

    def _style(self, part: Part, attribute: Attribute, texts: list[str]) -> str:
        """The decimal mark of some cells, or their order of day and month."""
        key = (part.name, attribute.name)
        if attribute.form == "number":
            likely = self._styles.get(key) or self._likely_mark(part, attribute)
            style = self.options.decimal or numerals.choose_mark(
                texts, likely or likely_mark(part.layout, texts)
            )
        else:
            known = self.options.date_order or attribute.style or self.trained.date_order
            style = known or self._styles.get(key) or dates.choose_order(texts)
        if attribute.form != "number" or len(numerals.marks_that_fit(texts)) == 1:
            self._styles[key] = style
        return style

    def _spared(
        self, attribute: Attribute, words: frozenset[str], column: Column
    ) -> frozenset[str]:
        """The cells that look like missing-value words but are among the attribute's values."""
        texts = {text.strip() for text in column.values} if attribute.is_categorical else set()
        known = {text for text in texts if text.lstrip(LITERAL) in attribute.codes}
        wordlike = {text for text in known if text.lstrip(LITERAL).lower() in words}
        if not wordlike or self.trained.file_format in (None, "parquet"):
            return frozenset(wordlike - {""})
        is_code = cells.na_is_a_code(list(map(str, attribute.values)), self.trained)
        return frozenset(
            text
            for text in wordlike
            if text.startswith(LITERAL)
            or (text == "NA" and is_code)
            or (text not in ("", "?") and self.trained.file_format in ("arff", "c45"))
        )
