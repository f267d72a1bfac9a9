"""Every attribute's test at one node, as the builder's own kernels score and choose them."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import log2, nan
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.score import least_to_try
from c45fast._kernels.store import GAIN_TOLERANCE, LEAF, WEIGHT_TOLERANCE
from c45fast.data.schema import Attribute
from c45fast.export.conditions import printable
from c45fast.gains.cases import NodeCases, cases_text, entropy, figure, most_common
from c45fast.gains.stumps import stump_of
from c45fast.learn.batch import Batch, Nodes, Scores
from c45fast.learn.builder import Builder, check_groups
from c45fast.learn.cases import Cases
from c45fast.learn.choose import average_gain, averaged_attributes, choose, worth
from c45fast.learn.grow import Grower
from c45fast.learn.ranking import Lists
from c45fast.learn.recipe import Recipe
from c45fast.tasks import Task
from c45fast.tree.tree import Tree

T = TypeVar("T")


class Cuts(NamedTuple):
    """Which of a numeric attribute's cuts may be used."""

    least: float  # the weight that each side must hold
    tried: int
    permitted: NDArray[np.bool_]  # for each gap between neighbouring values


@dataclass(frozen=True)
class Candidate:
    """An attribute's best test. One that is barred has the figures that it would have had."""

    attribute: Attribute
    known: NDArray[np.float64]  # the weight of each class among the cases that the test sorts
    cuts: Cuts | None
    stump: Tree | None = None  # the test, as a tree of one level; None if there is none to show
    entropy_after: float = nan
    charge: float = 0.0  # for the cuts tried; it has been taken off the gain
    gain: float = 0.0
    split_info: float = nan
    barred: str = ""  # why it cannot be chosen

    @property
    def gain_ratio(self) -> float:
        """The gain over the split information."""
        return self.gain / self.split_info if self.split_info > 0 else nan


@dataclass(frozen=True)
class Contest:
    """The choice of a test at a node."""

    candidates: list[Candidate]
    winner: Candidate | None
    verdict: str  # in words


class Scorer:
    """Scores any node of one training set."""

    def __init__(self, builder: Builder, recipe: Recipe, root: NodeCases) -> None:
        check_groups(recipe, builder.ranked.schema, builder.ranked.n_categories)
        self.builder, self.recipe = builder, recipe
        self._averaged = averaged_attributes(builder.ranked.n_categories, root.weight, recipe)
        self.grower = Grower(recipe, self._averaged, most_nodes=sys.maxsize, pruner=None)

    def why_a_leaf(self, node: Nodes) -> str:
        """Why no test is even looked for at a node: the first rule that is enough. Or empty."""
        recipe = self.recipe
        too_light = f"a test needs {cases_text(2 * recipe.min_cases)}"
        for why, rules in (
            ("its cases are of one class", replace(recipe, min_cases=0, max_depth=None)),
            (too_light, replace(recipe, max_depth=None)),
            (f"max_depth is {recipe.max_depth}", recipe),
        ):
            if not len(replace(self.grower, recipe=rules).worth_testing(node)):
                return why
        return ""

    def contest(self, cases: NodeCases) -> Task[Contest]:
        """Score every attribute, and choose."""
        recipe, batch = self.recipe, self.builder.root(cases.weights)
        if not len(self._averaged):
            return Contest([], None, "The node is a leaf, since there is no attribute.")
        rounds = yield from self._rounds(batch)
        scores = rounds[0][1]
        worths = worth(scores, self._averaged, recipe)
        average = average_gain(scores.gain, self._averaged).item()
        candidates = [self._candidate(cases, batch, a, rounds) for a in range(len(worths))]
        for a in np.flatnonzero((worths == -np.inf) & (scores.gain == scores.gain)).tolist():
            candidates[a] = replace(candidates[a], barred=self._unqualified(candidates[a], average))
        batch.nodes["depth"] = len(cases.path)
        best, why = choose(worths).item(), self.why_a_leaf(batch.nodes)
        if why or best == LEAF:
            why = why or "no attribute qualifies"
            return Contest(candidates, None, f"The node is a leaf, since {why}.")
        return Contest(candidates, candidates[best], self._verdict(candidates, worths, average))

    def _rounds(self, batch: Batch) -> Task[list[tuple[Recipe, Scores]]]:
        """The scores, and then those that the barred attributes get under laxer rules."""
        assert batch.lists is not None
        uncharged = replace(self.recipe, charge_cuts=False)
        free = replace(uncharged, min_cases=0, wide_ends=False, group_values=False, one_value=False)
        rounds, (entries, lengths) = [], batch.lists
        for recipe in (self.recipe, uncharged, free):
            scores = yield from batch._replace(lists=Lists(entries, lengths.copy())).score(recipe)
            rounds.append((recipe, scores))
            lengths = lengths * np.isnan(scores.gain.T)  # an attribute of length 0 is passed over
        return rounds

    def _candidate(
        self, cases: NodeCases, batch: Batch, a: int, rounds: list[tuple[Recipe, Scores]]
    ) -> Candidate:
        attribute, recipe = cases.training.schema.attributes[a], self.recipe
        tally = self._tally(batch, a)
        known = cases.by_class
        if not (recipe.fill_missing and len(tally)):
            known = (known - cases.count(cases.lacking(attribute))).clip(0) * bool(len(tally))
        cuts = None if attribute.is_categorical else _cuts(tally, len(known), recipe)
        scored = next((i for i, (_, s) in enumerate(rounds) if not np.isnan(s.gain[a, 0])), None)
        barred = "" if scored == 0 else self._no_candidate(tally, cuts, scored)
        if scored is None:
            return Candidate(attribute, known, cuts, entropy_after=entropy(known), barred=barred)
        scores, charge = rounds[scored][1], 0.0
        if cuts and recipe.charge_cuts and scored < 2:
            charge = log2(cuts.tried) / cases.weight
        gain = scores.gain.item(a, 0) - (charge if scored else 0)
        after = max(entropy(known) - (gain + charge) * cases.weight / float(known.sum()), 0.0)
        stump, split_info = self._stump(batch, a, *rounds[scored]), scores.split_info.item(a, 0)
        return Candidate(attribute, known, cuts, stump, after, charge, gain, split_info, barred)

    def _tally(self, batch: Batch, a: int) -> NDArray[Any]:
        """The weight of each value that occurs, in order."""
        by_code = np.bincount(self.builder.ranked.codes[a].take(batch.rows), batch.weights)
        tally = by_code[1:][by_code[1:] > 0]
        if self.recipe.fill_missing and len(tally):
            tally[most_common(tally)] += by_code[0]
        return tally

    def _stump(self, batch: Batch, a: int, recipe: Recipe, scores: Scores) -> Tree:
        batch = batch._replace(nodes=batch.nodes.copy())
        batch.set_tests(np.array([a]), scores, recipe)
        return stump_of(self.builder, batch, recipe)[0]

    def _no_candidate(self, tally: NDArray[Any], cuts: Cuts | None, scored: int | None) -> str:
        recipe, least = self.recipe, cases_text(self.recipe.min_cases)
        if len(tally) < 2:
            return "it has only one value here" if len(tally) else "it has no known value here"
        if cuts is not None:
            if not cuts.permitted.any():
                return f"no cut leaves {cases_text(cuts.least)} on each side"
            charged = f"its gain does not cover the charge for trying {cuts.tried:,} cuts"
            return charged if scored == 1 else "no cut that is allowed gains anything"
        if recipe.group_values:
            return f"no grouping gains anything and has two groups of {least}"
        if recipe.one_value:
            return f"no value leaves {least}, and enough split information, on each side"
        return f"fewer than two branches hold {least}"

    def _unqualified(self, candidate: Candidate, average: float) -> str:
        recipe = self.recipe
        if recipe.needs_gain and candidate.gain <= GAIN_TOLERANCE:
            return "it gains nothing"
        if candidate.split_info <= recipe.least_split_info:
            return f"its split information is not above {recipe.least_split_info:g}"
        if np.isnan(average):
            return "only many-valued attributes are left, so there is no average gain"
        return f"its gain is below the average, {figure(average)}"

    def _verdict(self, candidates: list[Candidate], worths: NDArray[Any], average: float) -> str:
        recipe = self.recipe
        tied = np.flatnonzero(worths >= worths.max() - GAIN_TOLERANCE).tolist()
        first, *others = (printable(candidates[a].attribute.name) for a in tied[:4])
        verdict = f"Test {first}: it has the greatest gain{' ratio' * recipe.by_ratio}"
        if recipe.by_ratio and recipe.above_average:
            verdict += f" of those with at least the average gain, {figure(average)}"
            if not self._averaged.all():
                verdict += " (many-valued attributes are left out of it)"
        if others:
            verdict += f". It ties with {', '.join(others)}, and is the earlier column"
        return verdict + "."


def _cuts(tally: NDArray[Any], n_classes: int, recipe: Recipe) -> Cuts:
    """The kernel keeps no count of the cuts, which the charge and the reasons need."""
    known, left = float(tally.sum()), tally[:-1].cumsum()
    smaller_side = np.minimum(left, known - left) + WEIGHT_TOLERANCE
    tried_from = least_to_try(vars(recipe), known, n_classes)
    least = max(recipe.min_cases, tried_from)
    return Cuts(least, int(np.count_nonzero(smaller_side >= tried_from)), smaller_side >= least)


def with_scorer(
    root: NodeCases, recipe: Recipe, n_jobs: int | None, job: Callable[[Scorer], Task[T]]
) -> T:
    """Rank a training set, and run a job that scores its nodes."""
    training = root.training
    cases = Cases(training.schema, training.columns, training.labels, root.weights, n_jobs)
    workers = cases.workers()

    def task() -> Task[T]:
        return (yield from job(Scorer((yield from cases.builder(workers)), recipe, root)))

    return workers.run(task())
