"""The speed and memory targets: each is measured, and found met or not."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from harness import contenders as who
from harness import report, tables
from harness.contenders import Contender
from harness.report import Sheet
from harness.session import SAME, Session
from harness.tables import Table

SMALL_ROWS = (150, 1_000, 10_000, 100_000)
STEADY_SECONDS = 0.3


@dataclass(frozen=True)
class Goal:
    """A ratio and its bound. A ratio that is `at_least` its value can only be found met."""

    what: str
    bound: float
    ratio: float | None
    detail: str
    at_most: bool = False
    at_least: bool = False

    @property
    def verdict(self) -> str:
        """`met`, `NOT MET`, or `unknown` if a figure is lacking."""
        if self.ratio is None:
            return "unknown"
        if self.ratio <= self.bound if self.at_most else self.ratio >= self.bound:
            return "met"
        return "unknown" if self.at_least else "NOT MET"


@dataclass(frozen=True)
class Trial:
    """One workload, and the means to measure it."""

    session: Session
    table: Table
    seed: int
    rivals: Sequence[Contender]

    def among(self, *wanted: Contender) -> list[Contender]:
        """Those of the wanted that the user chose."""
        return [contender for contender in wanted if contender in self.rivals]

    def figure(self, contender: Contender, name: str = "fit") -> float | None:
        """The median of one of a contender's figures."""
        return self.session.measure(self.table, contender).median(name)

    def resized(self, rows: int) -> "Trial":
        """The same workload with another number of rows."""
        table = tables.generated(self.table.name, rows, self.seed)
        return Trial(self.session, table, self.seed, self.rivals)

    def lead(
        self,
        what: str,
        bound: float,
        rivals: list[Contender],
        ours: Contender = who.OURS,
        figure: str = "fit",
        once: bool = False,
    ) -> Goal:
        """The goal of being `bound` times as fast as the fastest of the rivals."""
        mine = self.session.measure(self.table, ours, once)
        theirs = {c.name: self.session.measure(self.table, c, once) for c in rivals}
        if who.REFERENCE in rivals and self.session.check_tree(self.table, ours) != SAME:
            return Goal(what, bound, None, "not shown to grow the C reference's tree")
        lead = report.speedup(mine, list(theirs.values()), figure)
        if lead is None:
            return Goal(what, bound, None, "no time to compare")
        ours_took, rival_took = (report.time_of(r, figure) for r in (mine, theirs[lead.rival]))
        detail = f"{ours_took}; {lead.rival} {rival_took}"
        return Goal(what, bound, lead.ratio, detail, at_least=lead.at_least)


def _ceiling(
    what: str, bound: float, ours: float | None, base: float | None, word: Callable[..., str]
) -> Goal:
    ratio = ours / base if ours is not None and base else None
    return Goal(what, bound, ratio, f"{word(ours)} against {word(base)}", at_most=True)


def fit(trial: Trial) -> Iterator[Goal]:
    """Fit, against the fastest peer."""
    if trial.table.name == "gaps":
        fractional = trial.among(who.C50, who.J48, who.REFERENCE)
        yield trial.lead("fit, against those with fractional cases", 10, fractional)
        yield trial.lead("fit, against the other peers", 2, trial.among(who.YDF, who.SKLEARN))
    else:
        bound = 20 if trial.table.name in ("numeric", "wide") else 10
        yield trial.lead("fit, against the fastest peer", bound, trial.among(*who.PEERS))


def one_thread(trial: Trial) -> Iterator[Goal]:
    """Fit on one thread, against the C reference."""
    reference = trial.among(who.REFERENCE)
    yield trial.lead("one thread, against the C reference", 10, reference, who.ONE_THREAD)


def threads(trial: Trial) -> Iterator[Goal]:
    """Two threads against one."""
    two = who.OURS if trial.session.hardware["cores"] == 2 else who.TWO_THREADS
    yield trial.lead("two threads, against one", 1.7, [who.ONE_THREAD], two)


def predict(trial: Trial) -> Iterator[Goal]:
    """Predict the held-out rows, against the fastest peer."""
    peers = trial.among(*who.PEERS)
    yield trial.lead("predict, against the fastest peer", 2, peers, figure="predict")


def one_row(trial: Trial) -> Iterator[Goal]:
    """Predict one row, against scikit-learn."""
    what = "predict one row, against scikit-learn"
    yield trial.lead(what, 1, trial.among(who.SKLEARN), figure="predict_row")


def small(trial: Trial) -> Iterator[Goal]:
    """Fit small tables, against scikit-learn. Each side fits over and over in one process."""
    ours = who.library("c45fast-warm", "c45fast", fit_for=STEADY_SECONDS)
    warm = who.library("scikit-learn-warm", "sklearn", fit_for=STEADY_SECONDS)
    rivals = [warm] if who.SKLEARN in trial.rivals else []
    for rows in (rows for rows in SMALL_ROWS if rows < trial.table.rows):
        what, bound = f"fit {rows:,} rows, against scikit-learn", 1 if rows >= 1_000 else 1 / 5
        yield trial.resized(rows).lead(what, bound, rivals, ours, once=True)


def train(trial: Trial) -> Iterator[Goal]:
    """The command line, against Python's start, pyarrow's read and the fit."""
    read, fitting = trial.figure(who.READ_COMMAND), trial.figure(who.OURS)
    floor = read + fitting if read and fitting else None
    what = "c45fast train, over start, read and fit"
    yield _ceiling(what, 1.3, trial.figure(who.TRAIN_COMMAND), floor, report.duration)


def memory(trial: Trial) -> Iterator[Goal]:
    """The memory that a fit adds, against the attributes as doubles."""
    columns = trial.figure(who.OURS, "columns")
    doubles = columns and 8 * trial.table.rows * columns
    bound, added = 4 if trial.table.name == "gaps" else 2, trial.figure(who.OURS, "added_memory")
    yield _ceiling(
        "added memory, over the table as doubles", bound, added, doubles, report.megabytes
    )


def scale(trial: Trial) -> Iterator[Goal]:
    """Ten times the rows."""
    if trial.table.name == "wide":
        return
    large = trial.session.measure(trial.resized(10 * trial.table.rows).table, who.OURS)
    for what, bound, figure, word in (
        ("time", 15, "fit", report.duration),
        ("added memory", 11, "added_memory", report.megabytes),
    ):
        base = trial.figure(who.OURS, figure)
        yield _ceiling(f"ten times the rows: {what}", bound, large.median(figure), base, word)


TARGETS = {
    target.__name__.replace("_", "-"): target
    for target in (fit, one_thread, threads, predict, one_row, small, train, memory, scale)
}


def sheets(trials: list[Trial], chosen: Sequence[str]) -> list[Sheet]:
    """A row for each chosen target on each workload."""
    rows = []
    for name in chosen:
        for trial in trials:
            for goal in TARGETS[name](trial):
                bound = f"{'at most' if goal.at_most else 'at least'} {goal.bound:g}x"
                ratio = ("over " if goal.at_least else "") + report.times(goal.ratio)
                rows.append([goal.what, trial.table.name, goal.detail, bound, ratio, goal.verdict])
    met = sum(row[-1] == "met" for row in rows)
    header = ["target", "workload", "measured", "bound", "ratio", "verdict"]
    sizes = ", ".join(f"{trial.table.name} {trial.table.rows:,}" for trial in trials)
    note = f"{met} of {len(rows)} met. Rows: {sizes}. {report.caveats(trials[0].session)}".strip()
    return [Sheet("Targets", header, rows, labels=3, note=note)]
