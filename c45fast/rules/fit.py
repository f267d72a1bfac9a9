"""From a training set to a rule set, by the five steps of docs/rules.md."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from c45fast.data.encode import TrainingSet
from c45fast.data.schema import Schema
from c45fast.learn.builder import Builder, Progress
from c45fast.learn.fit import build_tree, hire_workers
from c45fast.learn.ranking import rank_table
from c45fast.learn.recipe import Recipe
from c45fast.learn.weights import Weights
from c45fast.rules.cases import Cases, code_cases
from c45fast.rules.matching import Coder
from c45fast.rules.order import drop_harmful, put_in_order
from c45fast.rules.ruleset import ConditionTable, Outcome, Rules, RuleSet
from c45fast.rules.select import condition_bits, select
from c45fast.rules.simplify import branch_conditions, leaf_rules, simplify
from c45fast.tasks import Task, Workers
from c45fast.tree.tree import Tree


def fit_rules(
    training: TrainingSet, weights: Weights, recipe: Recipe, n_jobs: int | None, progress: Progress
) -> RuleSet:
    """Learn a rule set from the tree that an unpruning recipe grows."""
    schema = training.schema
    workers = hire_workers(n_jobs, len(training.labels) * len(schema.attributes))
    report = progress or (lambda stage, done: None)

    def task() -> Task[RuleSet]:
        tree, n_values = yield from _grow(training, weights, recipe, workers, progress)
        report("making rules", 0)
        table, into = branch_conditions(tree, schema)
        cases = yield from code_cases(training, weights, tree, Coder(table, schema))
        bits, estimator = condition_bits(table, schema, n_values), recipe.estimator

        of_leaves = leaf_rules(tree, into)
        short = Rules.joined((yield [simplify(some, cases, estimator) for some in of_leaves]))
        by_class = []
        for rules in short.grouped(short.label):  # in turn, since their covers fill the most memory
            by_class.append((yield from select(rules, cases, bits)))
        report("ordering rules", 0)
        ordered = yield from put_in_order([r for r in by_class if len(r)], cases, estimator)
        rules, default = yield from drop_harmful(ordered, cases)
        outcome = Outcome(default, int(tree.is_leaf.sum()), _use(rules, cases))
        return RuleSet(*_with_own_table(table, rules, schema), outcome)

    report("sorting", 0)
    return workers.run(task())


def _grow(
    training: TrainingSet, weights: Weights, recipe: Recipe, workers: Workers, progress: Progress
) -> Task[tuple[Tree, NDArray[np.int64]]]:
    """The tree, and how many distinct values each attribute has."""
    ranked = yield from rank_table(training.schema, training.columns, training.labels)
    n_values = np.array([codes.max() for codes in ranked.codes], np.int64)
    builder = Builder(ranked, workers, progress)
    tree, _ = yield from build_tree(builder, recipe, weights, keep_lists=False)
    return tree, n_values


def _use(rules: Rules, cases: Cases) -> NDArray[np.float64]:
    first = np.empty(len(cases.labels), np.int64)
    cases.planes.match(rules.start, rules.conditions, first)
    cells, n_cells = first * cases.n_classes + cases.labels, (len(rules) + 1) * cases.n_classes
    return np.bincount(cells, cases.weights, n_cells).astype(np.float64)


def _with_own_table(
    table: ConditionTable, rules: Rules, schema: Schema
) -> tuple[ConditionTable, Rules]:
    needed, conditions = np.unique(rules.conditions, return_inverse=True)
    own = ConditionTable.of([table.condition(i, schema) for i in needed.tolist()], schema)
    return own, replace(rules, conditions=conditions.astype(np.int32))
