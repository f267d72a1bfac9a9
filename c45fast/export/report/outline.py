"""A whole tree as the data that the report's script reads."""

import json

import numpy as np

from c45fast.data.schema import Schema
from c45fast.export.conditions import Conditions, printable, soft_text
from c45fast.export.heaviest import heaviest_part
from c45fast.export.text import leaf_decisions
from c45fast.tree.payoffs import Payoffs
from c45fast.tree.tree import Tree


def outline(tree: Tree, schema: Schema, payoffs: Payoffs | None, colours: list[str]) -> str:
    """JSON that is safe inside a script element. Nodes refer to `words` by place."""
    words: dict[str, int] = {"": 0}
    texts = Conditions(tree, schema).each(np.arange(1, len(tree)), str)
    conditions = [0, *(words.setdefault(text, len(words)) for text in texts)]
    notes = [0] * len(tree)
    for node, note in _notes(tree, schema, payoffs).items():
        notes[node] = words.setdefault(note, len(words))
    weights = [int(w) if w.is_integer() else float(f"{w:.9g}") for w in tree.mix_weight.tolist()]
    data = {
        "words": list(words),
        "classes": [printable(name) for name in schema.class_names],
        "colours": colours,
        "laplace": int(tree.laplace),
        "condition": conditions,
        "note": notes,
        "answer": tree.majority.tolist(),
        "childCount": np.diff(tree.child_start).tolist(),
        "mixCount": np.diff(tree.mix_start).tolist(),
        "mixClass": tree.mix_class.tolist(),
        "mixWeight": weights,
    }
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _notes(tree: Tree, schema: Schema, payoffs: Payoffs | None) -> dict[int, str]:
    """The bounds of a soft threshold, on both its branches, and a leaf's decision."""
    notes: dict[int, str] = {}
    for test in np.flatnonzero(~tree.is_leaf).tolist():
        if soft := soft_text(tree, test, schema):
            notes |= dict.fromkeys(tree.children(test), soft)
    if payoffs is not None:
        for leaf, decision in leaf_decisions(heaviest_part(tree, None), payoffs).items():
            notes[leaf] = (notes.get(leaf, "") + decision).lstrip()
    return notes
