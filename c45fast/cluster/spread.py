"""Turning a table's parts into ranked columns, spread over the workers."""

import zlib
from collections.abc import Callable
from concurrent.futures import as_completed
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow

from c45fast.cluster.columns import Band
from c45fast.cluster.crew import Crew, Future
from c45fast.cluster.parts import Rows, Source
from c45fast.data.census import Census
from c45fast.data.encode import WEIGHTS, TrainingSet, warn_of
from c45fast.data.limits import MAX_COLUMNS, MAX_ROWS, check_limit
from c45fast.learn.builder import Progress
from c45fast.learn.coding import code_columns, count_categories, order_by_class, place_cases
from c45fast.learn.weights import Weights
from c45fast.tasks import Workers, even_ranges

Weigh = Callable[[TrainingSet], tuple[TrainingSet, Weights, str | None]]
Description = tuple[Census, str | None, int]  # with how weights were taken, and `Placed.size`

RANKING_BYTES_PER_CELL = 24  # its parts, the joined column and its code
RANKING_BYTES_PER_ROW = 34


class Placed(NamedTuple):
    """A `Band`, the worker that keeps it, and which attributes it has."""

    band: Future
    home: int
    attributes: range
    size: int  # of its codes, in bytes


def spread(
    crew: Crew, source: Source, encoding: dict[str, Any], weigh: Weigh, progress: Progress
) -> tuple[Census, str | None, list[Placed]]:
    """Read, type and rank a table. The first band has the weights, and perhaps no attribute."""
    tell = progress or (lambda stage, fraction: None)
    tell("reading", 0)
    parts = source.load(crew)
    sizes = crew.ask(lambda: [crew.submit(None, _count_rows, part) for part in parts])
    n_rows = sum(sizes)
    check_limit(n_rows, MAX_ROWS, "rows", "The table")
    check_limit(source.width, MAX_COLUMNS, "columns", "The table")
    spans = _spans(crew, source.width, n_rows)
    selected = _selected(crew, source, parts, spans)

    def rank(span: range, home: int) -> tuple[Future, Description]:
        arguments = source, selected.pop(span), span, encoding, weigh
        band = crew.submit(home, _rank, *arguments, bound=False)
        return band, crew.ask(lambda: [crew.submit(home, _describe, band)])[0]

    homes = [i % len(crew.homes) for i in range(len(spans))]
    jobs = [crew.at(home, partial(rank, span)) for span, home in zip(spans, homes, strict=True)]
    for done, job in enumerate(as_completed(jobs), 1):
        job.result()
        tell("sorting", done / len(jobs))
    placed, censuses, first = [], [], 0
    for home, job in zip(homes, jobs, strict=True):
        band, (census, weighting, size) = job.result()
        placed.append(Placed(band, home, range(first, first := first + len(census.missing)), size))
        censuses.append(census)
    return _merged(censuses, n_rows, source.named), weighting, placed


def _spans(crew: Crew, width: int, n_rows: int) -> list[range]:
    """Runs of columns that one task can rank, as many for each thread."""
    room = crew.task_bytes // max(n_rows, 1) - RANKING_BYTES_PER_ROW
    widest = max(room // RANKING_BYTES_PER_CELL, 1)
    count = -(-width // (widest * crew.n_threads)) * crew.n_threads
    return [range(*span) for span in even_ranges(width, count)]


def _selected(
    crew: Crew, source: Source, parts: list[Future], spans: list[range]
) -> dict[range, list[Future]]:
    """Each span of every part. The parts are used up in turn, so each is read from disk once."""
    selected: dict[range, list[Future]] = {span: [] for span in spans}
    while parts:
        cut = crew.client.map(
            source.select, [parts.pop(0)] * len(spans), spans, pure=False, priority=len(parts)
        )
        for span, piece in zip(spans, cut, strict=True):
            selected[span].append(piece)
    return selected


def _count_rows(part: Rows) -> int:
    return part.rows - part.blank


def _rank(
    source: Source, parts: list[Rows], span: range, encoding: dict[str, Any], weigh: Weigh
) -> Band:
    training, weights, weighting = weigh(source.encode(parts, span, encoding))
    schema, labels = training.schema, training.labels
    pyarrow.default_memory_pool().release_unused()  # or Dask would spill columns to make room
    position, _ = order_by_class(labels, len(schema.classes))
    unkept_lists = repeat(np.empty(len(labels), np.uint32))
    coded = Workers(0).run(code_columns(schema, training.columns, position, unkept_lists))
    return Band(
        [column.codes for column in coded],
        [column.values for column in coded],
        count_categories(schema),
        np.bincount(labels).cumsum(),
        zlib.crc32(np.ascontiguousarray(labels).data),
        place_cases(position, weights)[1] if span.start == 0 else None,
        Census.of(training),
        weighting,
    )


def _describe(band: Band) -> Description:
    return band.census, band.weighting, sum(codes.nbytes for codes in band.codes)


def _merged(censuses: list[Census], n_rows: int, named: bool) -> Census:
    """The census of all the columns. Each band has the weight column, which belongs last."""
    schemas, first = [census.schema for census in censuses], censuses[0]
    left_out = dict(pair for schema in schemas for pair in schema.left_out)
    inputs = dict.fromkeys(name for schema in schemas for name in schema.inputs)
    attributes = [attribute for schema in schemas for attribute in schema.attributes]
    warn_of(left_out, attributes)
    schema = replace(
        first.schema,
        attributes=tuple(attributes),
        inputs=tuple(sorted(inputs, key=lambda name: left_out.get(name) == WEIGHTS)),
        named=named,
        left_out=tuple(sorted(left_out.items(), key=lambda pair: pair[1] == WEIGHTS)),
    )
    return replace(
        first,
        schema=schema,
        rows_without_class=n_rows - first.rows - first.rows_without_weight,
        missing=[count for census in censuses for count in census.missing],
    )
