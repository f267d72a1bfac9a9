"""The working for a small table: the builder grows it a node at a time, with a commentary."""

from collections.abc import Callable
from dataclasses import dataclass
from textwrap import indent

import numpy as np

from c45fast._kernels.store import LEAF
from c45fast.errors import DataError
from c45fast.export.conditions import Condition, printable
from c45fast.gains.cases import NodeCases, count_text, most_common
from c45fast.gains.formulas import candidate_lines, entropy_text
from c45fast.gains.scoring import Scorer
from c45fast.gains.stumps import as_met, branches_of, cases_below, one_by_one
from c45fast.gains.table import tabulate
from c45fast.learn.batch import Batch, Indexes, Nodes
from c45fast.learn.grow import Grower
from c45fast.tasks import Task

MAX_ROWS = 200
MAX_ATTRIBUTES = 30
MAX_LINES = 50_000


def check_size(cases: NodeCases) -> None:
    """Refuse a table whose working nobody could read."""
    rows, attributes = len(cases.weights), len(cases.training.schema.attributes)
    if rows > MAX_ROWS or attributes > MAX_ATTRIBUTES:
        raise DataError(
            f"The steps are for tables of up to {MAX_ROWS} rows and {MAX_ATTRIBUTES} attributes; "
            f"this one has {rows:,} and {attributes:,}. The gain table alone has no limit."
        )


def paragraph(heading: str, lines: list[str]) -> str:
    """Some lines, indented under a heading."""
    return "\n".join([heading, *(indent(line, "  ") for line in lines)])


@dataclass(frozen=True)
class _Watched(Grower):
    """The builder's step for one node, which hands every child to `on_child` in turn."""

    on_child: Callable[[Batch], Task[Nodes]]

    def worth_testing(self, nodes: Nodes) -> Indexes:
        return np.arange(len(nodes))

    def grow(self, batch: Batch) -> Task[Nodes]:
        return np.concatenate((yield list(map(self.on_child, one_by_one(batch)))))


class Growing:
    """Grows a tree, and keeps a paragraph for each step."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer, self.paragraphs = scorer, list[str]()
        self._n_lines = 0

    def _say(self, heading: str, lines: list[str]) -> None:
        self.paragraphs.append(paragraph(heading, lines))
        self._n_lines += self.paragraphs[-1].count("\n") + 2

    def grow(self, batch: Batch, cases: NodeCases) -> Task[Nodes]:
        """Grow the subtree of a lone node, which has these cases."""
        if self._n_lines > MAX_LINES:
            raise DataError(f"The working has passed {MAX_LINES:,} lines. Set a max_depth.")
        heading = f"At {cases.place}: {cases.describe()}"
        if why := self.scorer.why_a_leaf(batch.nodes):
            self._say(heading, [f"A leaf that answers {_answer(cases)}, since {why}."])
            return batch.nodes
        contest = yield from self.scorer.contest(cases)
        lines = [f"entropy = {entropy_text(cases.by_class[cases.by_class > 0])}"]
        for candidate in contest.candidates:
            working = list(candidate_lines(cases, candidate, self.scorer.recipe))
            lines.append(paragraph(printable(candidate.attribute.name), working))
        lines += ["", tabulate(cases, contest).columns_text(), "", contest.verdict]
        stump = contest.winner.stump if contest.winner else None
        if stump is None:
            self._say(heading, [*lines, f"It answers {_answer(cases)}."])
            return batch.nodes
        self._say(heading, lines + _shares(cases, branches_of(cases, stump)))
        below, errors = iter(cases_below(cases, stump)), list[float]()

        def on_child(child: Batch) -> Task[Nodes]:
            grown = yield from self.grow(child, next(below))
            errors.append(grown["grown_errors"].item())
            return grown

        node = yield from Grower.grow(
            _Watched(**vars(self.scorer.grower), on_child=on_child), batch
        )
        if self.scorer.recipe.collapse:
            self._say_errors(cases, errors, collapses=node["attribute"].item() == LEAF)
        return node

    def _say_errors(self, cases: NodeCases, errors: list[float], collapses: bool) -> None:
        outcome = f"collapses to a leaf that answers {_answer(cases)}" if collapses else "stays"
        summed = f"{' + '.join(map(count_text, errors))} = {count_text(sum(errors))}"
        line = f"Errors: {summed} below it, {count_text(cases.errors)} as a leaf. It {outcome}."
        self._say(f"Back at {cases.place}", [line])


def _answer(cases: NodeCases) -> str:
    return printable(cases.training.schema.class_names[most_common(cases.by_class)])


def _shares(cases: NodeCases, conditions: list[Condition]) -> list[str]:
    """How the cases with no value are divided, if there are any."""
    lacking = cases.lacking(conditions[0].attribute)
    if cases.fills_missing or not cases.weights[lacking].any():
        return []
    known = count_text(cases.weights[~lacking].sum())
    lines = [
        f"{as_met(cases, c)}: {count_text(cases.weights[cases.meeting(c)].sum())}/{known} = "
        + count_text(cases.share(c))
        for c in conditions
    ]
    return [paragraph("A case with no value is divided as the known cases are:", lines)]
