"""Growing and pruning trees from one ranked table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import AS_GROWN, LEAF, Store, graft
from c45fast.data.schema import Schema
from c45fast.errors import DataError
from c45fast.learn.batch import Batch, Indexes, Nodes, root_batch
from c45fast.learn.choose import averaged_attributes
from c45fast.learn.coding import count_categories, place_cases
from c45fast.learn.flatten import flatten
from c45fast.learn.grow import Grower
from c45fast.learn.prune import Pruner
from c45fast.learn.ranking import RankedTable
from c45fast.learn.recipe import Recipe
from c45fast.learn.weights import Weights
from c45fast.tasks import Task, Workers
from c45fast.tree.tree import Tree

Progress = Callable[[str, float], None] | None  # told a stage and how much of it is done

MOST_GROUPED_VALUES = 2_000  # the search for groups takes time as the cube of their number
MOST_NODES_PER_ROW = 20  # only divided cases can make more than two


class Arrangement(NamedTuple):
    """The cases as growing left them. If none was divided, each node's are still together."""

    given_weights: Weights
    rows: NDArray[np.int32]
    weights: Weights


@dataclass(frozen=True)
class Draft:
    """A tree in the builder's own form."""

    root: Nodes
    store: Store
    arrangement: Arrangement | None = None

    @property
    def grown_size(self) -> int:
        """The number of nodes before any pruning."""
        return int(self.root["grown_size"][0])

    @property
    def grown_errors(self) -> float:
        """The errors of the leaves before any pruning."""
        return float(self.root["grown_errors"][0])


@dataclass(frozen=True)
class Builder:
    """Its weights are in the training set's order, and a row of weight 0 is left out."""

    ranked: RankedTable
    workers: Workers
    progress: Progress = None

    def root(self, weights: Weights, keep_lists: bool = True) -> Batch:
        """A root that is ready to be scored. Unless kept, the sorted lists are used up."""
        rows, weights = place_cases(self.ranked.position, weights)
        lists = self.ranked.lists(rows, keep_lists)
        settle = self._reporter("growing", len(rows), weights)
        store = Store(len(rows))
        return root_batch(self.ranked.table, self.workers, store, rows, weights, lists, settle)

    def build(self, recipe: Recipe, weights: Weights, keep_lists: bool = True) -> Task[Draft]:
        """A tree that is pruned as it grows, if the recipe prunes."""
        pruner = Pruner(recipe, recipe.estimator) if recipe.prune else None
        return grow_root(self.root(weights, keep_lists), recipe, self.ranked.schema, pruner=pruner)

    def grow(self, recipe: Recipe, weights: Weights) -> Task[Draft]:
        """An unpruned tree, which can then be pruned in any number of ways."""
        batch = self.root(weights)
        arrangement = Arrangement(weights, batch.rows, batch.weights)
        growing = grow_root(batch, recipe, self.ranked.schema)
        del batch
        draft = yield from growing
        return draft if draft.store.has_fractions else replace(draft, arrangement=arrangement)

    def prune(self, draft: Draft, recipe: Recipe, weights: Weights) -> Task[Draft]:
        """A copy of a tree, pruned with cases that include its own."""
        grown = draft.arrangement
        if grown is not None and grown.given_weights is weights:
            rows = grown.rows.copy()
            weights = None if grown.weights is None else grown.weights.copy()
        else:
            rows, weights = place_cases(self.ranked.position, weights)
            draft = replace(draft, arrangement=None)
        settle = self._reporter("pruning", len(rows), weights)
        batch = root_batch(
            self.ranked.table, self.workers, draft.store, rows, weights, None, settle
        )
        return (yield from prune_root(batch, draft, recipe))

    def finish(self, draft: Draft, recipe: Recipe) -> Tree:
        """A draft as a Tree."""
        ranked = self.ranked
        return flatten(draft.root, draft.store, ranked.n_categories, ranked.table.n_classes, recipe)

    def _reporter(
        self, stage: str, n_rows: int, weights: Weights
    ) -> Callable[[float], None] | None:
        return reporter(self.progress, stage, n_rows if weights is None else float(weights.sum()))


def grow_root(
    batch: Batch,
    recipe: Recipe,
    schema: Schema,
    kind: type[Grower] = Grower,
    pruner: Pruner | None = None,
) -> Task[Draft]:
    """The tree of a root."""
    root, store, n_categories = batch.nodes, batch.site.store, count_categories(schema)
    check_groups(recipe, schema, n_categories)
    averaged = averaged_attributes(n_categories, root["weight"][0], recipe)
    grower = kind(recipe, averaged, MOST_NODES_PER_ROW * max(int(root["size"][0]), 100_000), pruner)
    if len(averaged) and len(grower.worth_testing(root)):
        growing = grower.grow(batch)
        del batch
        root = yield from growing
    return Draft(root, store)


def prune_root(
    batch: Batch, draft: Draft, recipe: Recipe, kind: type[Pruner] = Pruner
) -> Task[Draft]:
    """A copy of a tree, pruned with the cases of a root that is in the same store."""
    root = batch.nodes
    if draft.root["attribute"][0] == LEAF:
        return Draft(root, draft.store)
    if draft.arrangement is None:
        graft(root, draft.root)
    else:
        root[:] = draft.root
        root["change"] = AS_GROWN
    return Draft((yield from kind(recipe, recipe.estimator).prune(batch)), draft.store)


def reporter(progress: Progress, stage: str, total: float) -> Callable[[float], None] | None:
    """What tells `progress` of the share of a total weight that is settled."""
    if progress is None:
        return None
    done = 0.0

    def settle(weight: float) -> None:
        nonlocal done
        done += weight
        progress(stage, min(done / total, 1))

    settle(0)
    return settle


def check_groups(recipe: Recipe, schema: Schema, n_categories: Indexes) -> None:
    """Refuse to group the values of a column that has too many."""
    if recipe.group_values and n_categories.max(initial=0) > MOST_GROUPED_VALUES:
        name = schema.attributes[np.argmax(n_categories)].name
        raise DataError(
            f"Column {name!r} has {n_categories.max():,} categories; with subsets the "
            f"limit is {MOST_GROUPED_VALUES:,}. Use binary_splits, or leave the column out."
        )
