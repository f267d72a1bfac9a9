"""From a training set to a tree: rank the columns, grow, and prune."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from c45fast.data.schema import Columns, Schema
from c45fast.learn.builder import Builder, Draft, Progress
from c45fast.learn.ranking import rank_table
from c45fast.learn.recipe import Recipe
from c45fast.learn.weights import Weights
from c45fast.tasks import Task, Workers, count_threads
from c45fast.tree.tree import Tree

CELLS_WORTH_THREADS = 100_000


@dataclass(frozen=True)
class Summary:
    """What training found, beside the tree."""

    unpruned_size: int
    unpruned_errors: float
    expected_errors: float  # of the final tree, on as many new cases as it was trained on


def fit_tree(
    schema: Schema,
    columns: Columns,
    labels: NDArray[Any],
    weights: Weights,
    recipe: Recipe,
    n_jobs: int | None,
    progress: Progress = None,
) -> tuple[Tree, Summary]:
    """Learn one tree."""
    workers = hire_workers(n_jobs, len(labels) * len(schema.attributes))

    def task() -> Task[tuple[Tree, Summary]]:
        builder = Builder((yield from rank_table(schema, columns, labels)), workers, progress)
        return (yield from build_tree(builder, recipe, weights, keep_lists=False))

    if progress is not None:
        progress("sorting", 0)
    return workers.run(task())


def build_tree(
    builder: Builder, recipe: Recipe, weights: Weights, keep_lists: bool = True
) -> Task[tuple[Tree, Summary]]:
    """Grow a tree and prune it."""
    draft = yield from builder.build(recipe, weights, keep_lists)
    tree = builder.finish(draft, recipe)
    return tree, summarise(draft, tree, recipe)


def summarise(draft: Draft, tree: Tree, recipe: Recipe) -> Summary:
    """The figures of a tree, and of the draft that it was grown as."""
    expected = recipe.estimator(tree.weight[tree.is_leaf], tree.errors[tree.is_leaf]).sum()
    return Summary(draft.grown_size, draft.grown_errors, float(expected))


def hire_workers(n_jobs: int | None, n_cells: int) -> Workers:
    """Threads take longer to start than a small table takes to learn."""
    return Workers(count_threads(n_jobs) if n_cells >= CELLS_WORTH_THREADS else 0)
