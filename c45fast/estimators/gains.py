"""The figures behind a tree's choices: `gain_table` and `gain_steps`."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from c45fast.data.encode import TrainingSet
from c45fast.errors import DataError, OptionError
from c45fast.estimators.cases import weighed_cases
from c45fast.estimators.trees import C45Classifier, TreeClassifier
from c45fast.export.conditions import printable
from c45fast.gains.cases import NodeCases
from c45fast.gains.places import Where, at_conditions, at_node
from c45fast.gains.pruning import Pruning
from c45fast.gains.scoring import Scorer, with_scorer
from c45fast.gains.steps import Growing, check_size
from c45fast.gains.stumps import copy_of
from c45fast.gains.table import GainTable, tabulate
from c45fast.learn.builder import Draft
from c45fast.tasks import Task
from c45fast.tree.tree import Tree

_NOTATION = "H is the entropy of some counts, in bits. Figures are rounded only to be shown."


@dataclass(frozen=True, repr=False)
class Steps:
    """The working for a tree. It prints as text."""

    text: str
    tree: Tree  # the one that the working arrives at

    def __repr__(self) -> str:
        return self.text


def gain_table(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    where: Where = (),
    node: int | None = None,
    model: TreeClassifier | None = None,
    **options: Any,
) -> GainTable:
    """Each attribute's entropy after, gain, split information, gain ratio and best threshold.

    The table is for the root, or for the node below the conditions in `where`, such as
    `["outlook = sunny", "humidity <= 75"]` or `{"outlook": "sunny"}`, or for the tree's `node` of
    that number. The options are those of `model`, by default a `C45Classifier`, and any given here.
    """
    model = _learner(model, options)
    return table_for(model, model.encode(X, y, sample_weight), where, node)


def gain_steps(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    model: TreeClassifier | None = None,
    **options: Any,
) -> Steps:
    """The working for a small table's whole tree, node by node, with the counts in the formulas."""
    model = _learner(model, options)
    return steps_for(model, model.encode(X, y, sample_weight))


def table_for(
    model: TreeClassifier, training: TrainingSet, where: Where = (), node: int | None = None
) -> GainTable:
    """`gain_table`, for a table that is already encoded."""
    cases = root = _root(model, training)
    if node is not None:
        model = model if model.__sklearn_is_fitted__() else copy(model).fit_encoded(training)
        cases = _at_own_node(model, root, node)
    cases = at_conditions(cases, where)
    contest = with_scorer(root, model.recipe(), model.n_jobs, lambda scorer: scorer.contest(cases))
    table = tabulate(cases, contest)
    if node is not None and not where:
        table.verdict += _in_the_tree(model, node, table.winner)
    return table


def steps_for(model: TreeClassifier, training: TrainingSet) -> Steps:
    """`gain_steps`, for a table that is already encoded."""
    cases, recipe = _root(model, training), model.recipe()
    check_size(cases)

    def work(scorer: Scorer) -> Task[tuple[list[str], Tree]]:
        builder, batch = scorer.builder, scorer.builder.root(cases.weights)
        growing, pruning, unsorted = Growing(scorer), Pruning(builder, recipe), copy_of(batch)
        root = yield from growing.grow(batch, cases)
        paragraphs = ["GROWING", _NOTATION, *growing.paragraphs]
        if recipe.prune and root["n_nodes"].item() > 1:
            root = yield from pruning.prune(unsorted._replace(nodes=root), cases)
            paragraphs += ["PRUNING", *pruning.paragraphs]
        return paragraphs, builder.finish(Draft(root, batch.site.store), recipe)

    paragraphs, tree = with_scorer(cases, recipe, model.n_jobs, work)
    text = copy(model).fit_encoded(training).to_text()
    return Steps("\n\n".join([*paragraphs, "THE TREE", text]), tree)


def _learner(model: TreeClassifier | None, options: dict[str, Any]) -> TreeClassifier:
    if model is None:
        model = C45Classifier()
    elif not isinstance(model, TreeClassifier):
        raise OptionError(f"model must be a C45Classifier or an ID3Classifier, not {model!r:.60}")
    # Other options make another tree, so any that was fitted is left behind.
    return type(model)(**model.get_params()).set_params(**options) if options else model


def _root(model: TreeClassifier, training: TrainingSet) -> NodeCases:
    for name in model.extras_in_use() if isinstance(model, C45Classifier) else ():
        if name != "soft_thresholds":
            raise OptionError(
                f"There are no gains to show with {name}: that tree is grown from a random part "
                "of the table."
            )
    training, weights, _ = weighed_cases(training, model)
    weights = np.ones(len(training.labels)) if weights is None else weights
    return NodeCases(training, weights, model.recipe().fill_missing)


def _at_own_node(model: TreeClassifier, root: NodeCases, node: int) -> NodeCases:
    """The cases at a node, if they are those that the model learnt from."""
    given, known = root.training.schema, model.schema_
    if given.attributes == known.attributes and given.class_names == known.class_names:
        cases = at_node(root, model.tree_, node)
        if np.allclose(cases.by_class, model.tree_.class_weights(np.array([node]))[0]):
            return cases
    raise DataError(
        "To find a node of a fitted model, give the table and weights that it was fitted on. "
        "For other rows, give the node's conditions as `where`."
    )


def _in_the_tree(model: TreeClassifier, node: int, winner: str | None) -> str:
    """What became of a node's test, if the finished tree does not have it."""
    a = model.tree_.attribute.item(node)
    tested = model.schema_.attributes[a].name if a >= 0 else None
    if tested == winner:
        return ""
    if tested is None:
        return "\nThe finished tree has a leaf here: no test survived collapsing and pruning."
    return f"\nThe finished tree tests {printable(tested)} here: pruning raised a branch."
