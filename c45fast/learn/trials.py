"""Fitting a tree with more than growing and pruning, or for several recipes at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import WEIGHT_TOLERANCE
from c45fast.learn.builder import Builder, Draft, Progress
from c45fast.learn.cases import Cases
from c45fast.learn.fit import Summary, summarise
from c45fast.learn.recipe import Recipe
from c45fast.learn.reduced_error import hold_out, prune_by_errors
from c45fast.learn.soften import soften
from c45fast.learn.window import Windowing, grow_by_window
from c45fast.options import SingleTreeOptions
from c45fast.tasks import Task
from c45fast.tree.tree import Tree

DEFAULT_TRIALS = 10
DEFAULT_PRUNING_FOLDS = 3


@dataclass(frozen=True)
class Extras:
    """What is done round the builder, and not by it."""

    windowing: Windowing | None
    pruning_folds: int | None  # for reduced-error pruning
    soft_thresholds: bool
    seed: int

    @classmethod
    def of(cls, options: SingleTreeOptions) -> Self:
        """What some options ask for."""
        sizes = options.window, options.increment
        windowing = Windowing(options.trials or DEFAULT_TRIALS, *sizes)
        return cls(
            windowing if options.trials or any(sizes) else None,
            (options.pruning_folds or DEFAULT_PRUNING_FOLDS) if options.reduced_error else None,
            bool(options.soft_thresholds),
            options.random_state,
        )


class Trial(NamedTuple):
    """One tree, before and after pruning."""

    unpruned: Tree
    tree: Tree
    summary: Summary


class Trials(NamedTuple):
    """The trees that one recipe gave. Only windowing gives more than one."""

    each: list[Trial]
    best: int


class _Grown(NamedTuple):
    draft: Draft
    tree: Tree
    errors: float  # with windowing, on all the cases


def fit_trials(
    cases: Cases, recipes: Sequence[Recipe], extras: Extras, progress: Progress = None
) -> list[Trials]:
    """Sort once, and grow once for any run of recipes that differ only in their confidence."""
    workers, folds = cases.workers(), extras.pruning_folds
    held_out = None if folds is None else hold_out(cases, folds, extras.seed)

    def task() -> Task[list[Trials]]:
        builder = yield from cases.builder(workers, None if extras.windowing else progress)
        fitter, fitted = _Fitter(builder, cases, extras, held_out, progress), []
        for i, recipe in enumerate(recipes):
            if i == 0 or replace(recipe, confidence=recipes[i - 1].confidence) != recipes[i - 1]:
                grown = yield from fitter.grow(recipe)
            fitted.append((yield from fitter.choose(grown, recipe)))
        return fitted

    return workers.run(task())


@dataclass(frozen=True)
class _Fitter:
    builder: Builder
    cases: Cases
    extras: Extras
    held_out: NDArray[np.bool_] | None
    progress: Progress

    def grow(self, recipe: Recipe) -> Task[list[_Grown]]:
        builder, cases, windowing = self.builder, self.cases, self.extras.windowing
        if windowing is None:
            weights = cases.weights if self.held_out is None else cases.each_weight * ~self.held_out
            draft = yield from builder.grow(recipe, weights)
            return [_Grown(draft, builder.finish(draft, recipe), draft.grown_errors)]
        grown, random = [], np.random.default_rng(self.extras.seed)
        for trial in range(windowing.trials):
            if self.progress is not None:
                self.progress("windowing", trial / windowing.trials)
            draft, errors = yield from grow_by_window(builder, cases, recipe, windowing, random)
            grown.append(_Grown(draft, builder.finish(draft, recipe), errors))
        return grown

    def choose(self, grown: list[_Grown], recipe: Recipe) -> Task[Trials]:
        """The best has the lowest estimate or, if nothing is pruned, the fewest errors."""
        trials, errors = [], np.empty(len(grown))
        for i, one in enumerate(grown):
            tree = yield from self.prune(one, recipe)
            summary = summarise(one.draft, tree, recipe)
            errors[i] = summary.expected_errors if recipe.prune else one.errors
            tree = soften(tree, self.cases) if self.extras.soft_thresholds else tree
            trials.append(Trial(one.tree, tree, summary))
        return Trials(trials, int(np.argmax(errors <= errors.min() + WEIGHT_TOLERANCE)))

    def prune(self, grown: _Grown, recipe: Recipe) -> Task[Tree]:
        if not recipe.prune:
            return grown.tree
        if self.held_out is not None:
            return prune_by_errors(grown.tree, self.cases, self.held_out)
        draft = yield from self.builder.prune(grown.draft, recipe, self.cases.weights)
        return self.builder.finish(draft, recipe)
