"""A tree as nested dicts and lists, and as JSON."""

import itertools
import json
import re
from typing import Any

from c45fast.data.schema import Attribute, Schema
from c45fast.export.conditions import soft_range
from c45fast.tree.payoffs import Payoffs
from c45fast.tree.tree import NONE, Tree

MAX_INDENT = 40  # so that the text of a deep tree grows only linearly

_STRING_OR_INFINITY = re.compile(r'("(?:[^"\\]|\\.)*")|Infinity')
_encode = json.JSONEncoder(ensure_ascii=False).encode


def to_dict(tree: Tree, schema: Schema, payoffs: Payoffs | None = None) -> dict[str, Any]:
    """The root. Each node has `weights`, and a test also has `attribute` and `branches`.

    A threshold is a number, or ISO 8601 text for dates and times. Where they apply, a branch has
    `other` (it takes every training category that no branch lists) and `missing` (it takes
    missing values whole), a test has `soft` (its two bounds), and the root has `laplace`. With
    `payoffs`, a leaf has its `decision` and that one's `expected_cost` or `expected_payoff`.
    """
    names = schema.class_names
    labels = [names[label] for label in tree.mix_class.tolist()]
    weights, bounds = tree.mix_weight.tolist(), tree.mix_start.tolist()
    nodes: list[dict[str, Any]] = [
        {"weights": dict(zip(labels[start:stop], weights[start:stop], strict=True))}
        for start, stop in itertools.pairwise(bounds)
    ]
    if tree.laplace:
        nodes[0]["laplace"] = True
    if payoffs:
        leaves = tree.is_leaf.nonzero()[0]
        for leaf, decision, value in zip(leaves, *payoffs.at_nodes(tree, leaves), strict=True):
            decided = payoffs.decisions[decision], float(value)
            nodes[leaf].update(zip(payoffs.columns, decided, strict=True))
    for node in (~tree.is_leaf).nonzero()[0].tolist():
        attribute = schema.attributes[tree.attribute[node]]
        nodes[node]["attribute"] = attribute.name
        if soft := soft_range(tree, node):
            nodes[node]["soft"] = [plain_bound(attribute, bound) for bound in soft]
        nodes[node]["branches"] = [
            branch | {"node": nodes[child]}
            for child, branch in _branches(tree, node, attribute).items()
        ]
    return nodes[0]


def _branches(tree: Tree, node: int, attribute: Attribute) -> dict[int, dict[str, Any]]:
    children = tree.children(node)
    branches: dict[int, dict[str, Any]]
    if attribute.is_categorical:
        branches = {c: {"in": [attribute.values[v] for v in tree.values_into(c)]} for c in children}
    else:
        threshold = plain_bound(attribute, tree.threshold.item(node))
        branches = {children[0]: {"<=": threshold}, children[1]: {">": threshold}}
    for key, child in (("other", tree.other_child), ("missing", tree.missing_child)):
        if child.item(node) != NONE:
            branches[child.item(node)][key] = True
    return branches


def plain_bound(attribute: Attribute, number: float) -> float | str:
    """A threshold as plain data: a number, or ISO 8601 text for a date or time."""
    return number if attribute.kind == "number" else attribute.format(number)


def to_json(tree: Tree, schema: Schema, payoffs: Payoffs | None = None) -> str:
    """`to_dict` as strict JSON, a line for each branch, however deep the tree is.

    JSON has no word for infinity, so it is written as 1e999, which reads back as that.
    """
    pieces = []
    pending: list[str | tuple[int, dict[str, Any]]] = [(1, to_dict(tree, schema, payoffs))]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            pieces.append(item)
            continue
        level, node = item
        branches = node.pop("branches", None)
        if branches is None:
            pieces.append(_encode(node))
            continue
        pieces.append(_encode(node)[:-1] + ', "branches": [')
        margin = "\n" + " " * min(2 * level, MAX_INDENT)
        for i, branch in enumerate(reversed(branches)):
            pending += ["}," if i else "}]}", (level + 1, branch.pop("node"))]
            pending.append(margin + _encode(branch)[:-1] + ', "node": ')
    return strict_json("".join(pieces))


def strict_json(text: str) -> str:
    """JSON text, with 1e999 wherever Python wrote Infinity."""
    if "Infinity" in text:
        return _STRING_OR_INFINITY.sub(lambda found: found[1] or "1e999", text)
    return text
