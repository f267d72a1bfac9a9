"""Every feature at growing sizes, each beside a peer or the plain fit."""

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import orders
from harness import BenchError, report, tables
from harness.features import CLIMBER, FEATURES, JOBS, PEERS
from harness.process import run_batch
from harness.report import ABSENT, Sheet
from harness.session import Result, Session
from harness.tables import Table

RUNGS = (3_000, 10_000, 30_000, 300_000)
STEEP = 2  # times the growth of the rows, which leaves room for n log n and for caches
NOTICEABLE = 0.5  # seconds

Series = dict[int, Result]


def chosen(asked: Sequence[str] | None) -> list[str]:
    """The features named. Other words stand for those that they begin, as `read` and `fit-` do."""

    def family(name: str) -> list[str]:
        if found := [f for f in FEATURES if f"{f}-".startswith(name.rstrip("-") + "-")]:
            return [name] if name in found else found
        raise BenchError(f"{name!r} is not one of {', '.join(FEATURES)}")

    named = {feature for name in asked or FEATURES for feature in family(name)}
    return [feature for feature in FEATURES if feature in named]


def _table(name: str, frame: pd.DataFrame) -> Table:
    key = f"sweep-{len(frame)}-{tables.fingerprint(frame)}"
    return Table(name, key, len(frame), 0, lambda: (frame, frame[:0]))


def _times(series: Series) -> dict[int, float]:
    return {rows: t for rows, result in series.items() if (t := result.median("fit"))}


def is_hopeless(series: Series, rows: int, limit: float) -> bool:
    """Whether a job has been stopped, or the line through its last two times passes the limit."""
    times = _times(series)
    if len(times) < max(2, len(series)):
        return len(times) < len(series)
    (few, short), (many, long) = list(times.items())[-2:]
    slope = (long - short) / (many - few)
    return long > NOTICEABLE and long + slope * (rows - many) > limit


def is_steep(times: dict[int, float]) -> bool:
    """Whether the last step took far more time than its rows account for."""
    if len(times) < 2:
        return False
    (few, short), (many, long) = list(times.items())[-2:]
    return long > NOTICEABLE and long / short > STEEP * many / few


def _measure(session: Session, table: Table, names: list[str]) -> dict[str, Result]:
    """One process takes the jobs in turn. If one is stopped, another takes the rest."""
    results = {name: session.entry(table, _title(name)) for name in names}
    for name, result in results.items():
        if absent := [module for module in JOBS[name].needs if not find_spec(module)]:
            result.missing = f"it needs the module {absent[0]}"
    while todo := [name for name, result in results.items() if result.pending]:
        print(f"{table.name}, {table.rows:,} rows: from {todo[0]}", file=sys.stderr)
        folder = table.folder(session.tools.cache, "frame")
        with TemporaryDirectory(dir=folder) as scratch:
            argv = [sys.executable, "-m", "harness.workers.feature", str(folder), scratch, *todo]
            runs = run_batch(argv, len(todo), session.effort.limit)
        for name, run in zip(todo, runs, strict=False):
            results[name].runs.append(run)
        session.save()
    return results


def _title(name: str) -> str:
    return name if name in PEERS else f"c45fast {name}"


def _cells(series: Series, sizes: Sequence[int]) -> list[str]:
    return [report.time_of(series[rows]) if rows in series else ABSENT for rows in sizes]


def compared(
    ours: dict[int, float], theirs: dict[int, float], sizes: Sequence[int], is_peer: bool
) -> list[str]:
    """A feature's time over another job's at each size, and its flags."""
    ratios = {rows: ours[rows] / theirs[rows] for rows in sizes if rows in ours and rows in theirs}
    slower = [report.count(rows) for rows, ratio in ratios.items() if is_peer and ratio > 1]
    flags = ["steep"] * is_steep(ours) + [f"slower at {' and '.join(slower)}"] * bool(slower)
    return [" / ".join(report.times(ratios.get(rows)) for rows in sizes), "; ".join(flags)]


def _row(name: str, found: dict[str, Series], sizes: Sequence[int]) -> list[str]:
    beside = JOBS[name].beside
    verdict = compared(_times(found[name]), _times(found[beside]), sizes, beside in PEERS)
    return [name, beside, *_cells(found[name], sizes), *verdict]


def _sweep(
    session: Session, title: str, frame: pd.DataFrame, features: list[str], sizes: list[int]
) -> list[Sheet]:
    sizes = sorted({min(rows, len(frame)) for rows in sizes})
    rungs = sorted({*sizes, *(rows for rows in RUNGS if sizes[0] < rows < sizes[-1])})
    # A peer runs just before its feature, so that both meet the machine in one state.
    found: dict[str, Series] = {job: {} for name in features for job in (JOBS[name].beside, name)}
    for rows in rungs:
        names = [
            name
            for name, series in found.items()
            if (rows in sizes or name == CLIMBER)
            and (rows <= JOBS[name].most or not series)
            and not is_hopeless(series, rows, session.effort.limit)
        ]
        for name, result in _measure(session, _table(title, frame[:rows]), names).items():
            found[name][rows] = result
    header = ["feature", "beside", *map(report.count, sizes), "time over its", "flags"]
    rows_of = [_row(name, found, sizes) for name in features if name != CLIMBER]
    made = [Sheet(f"Every feature on {title}, by rows", header, rows_of, labels=2)]
    if CLIMBER in found:
        climb, header = [CLIMBER, *_cells(found[CLIMBER], rungs)], [*map(report.count, rungs)]
        made.append(Sheet(f"Textbook cuts on {title}, by rows", ["feature", *header], [climb]))
    return [sheet for sheet in made if sheet.rows]


def sheets(
    session: Session, files: Sequence[Path], target: str | None, only: Sequence[str] | None,
    sizes: list[int], seed: int,
) -> list[Sheet]:  # fmt: skip
    """Sweep each file's rows, shuffled; with no file, the generated orders."""
    features = chosen(only)
    frames = {
        path.name: tables.read(path, target).sample(frac=1, random_state=seed) for path in files
    }
    frames = frames or {"orders": orders.make(max(sizes), seed)}
    return [
        sheet
        for title, frame in frames.items()
        for sheet in _sweep(session, title, frame, features, sizes)
    ]
