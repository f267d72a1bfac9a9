"""The conditions on a tree's branches and paths, as data and in words."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from c45fast.data.schema import Attribute, Category, Schema
from c45fast.tree.tree import Tree

T = TypeVar("T")

# Controls, line separators, marks that reverse text, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_BLENDS_INTO_A_LIST = re.compile(r'[,{}]|^"')


def printable(text: str) -> str:
    """Text that keeps to one line, with control characters written as Python escapes."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def value_text(value: Category, in_list: bool = False) -> str:
    """A category in words. It is quoted only where its ends could not be seen otherwise."""
    if not isinstance(value, str):
        return str(value).lower().removesuffix(".0")
    if not value or value != value.strip(" ") or (in_list and _BLENDS_INTO_A_LIST.search(value)):
        value = '"' + value.replace('"', '""') + '"'
    return printable(value)


class Condition(NamedTuple):
    """What a branch, or a whole path, asks of one attribute. `str` puts it in words."""

    attribute: Attribute
    above: float | None = None  # the value is over this
    at_most: float | None = None
    codes: tuple[int, ...] = ()  # it is one of these categories, ascending
    negated: bool = False  # it is any training category but those
    or_missing: bool = False  # a missing value meets the condition too, whole

    @property
    def values(self) -> list[Category]:
        """The categories that `codes` stands for."""
        return [self.attribute.values[code] for code in self.codes]

    @property
    def key(self) -> tuple[object, ...]:
        """What tells conditions apart, without the cost of hashing an attribute's values."""
        return self.attribute.name, self[1:]

    def both(self, other: Self) -> "Condition":
        """This condition and another on the same attribute, as one."""
        mine, theirs = set(self.codes), set(other.codes)
        if self.negated:
            codes = mine | theirs if other.negated else theirs - mine
        else:
            codes = mine - theirs if other.negated else mine & theirs
        return Condition(
            self.attribute,
            max((x for x in (self.above, other.above) if x is not None), default=None),
            min((x for x in (self.at_most, other.at_most) if x is not None), default=None),
            tuple(sorted(codes)),
            self.negated and other.negated,
            self.or_missing and other.or_missing,
        )

    def outcome(self, most_values: int | None = None) -> str:
        """The words without the attribute's name, as on an edge: `<= 75`, `in {a, b}`."""
        if self.attribute.is_categorical:
            words = self._membership(most_values)
        else:
            bounds = ((">", self.above), ("<=", self.at_most))
            words = " and ".join(
                f"{sign} {self.attribute.format(x)}" for sign, x in bounds if x is not None
            )
        return words + " or missing" * self.or_missing

    def words(self, most_values: int | None = None) -> str:
        """The whole condition, naming at most `most_values` categories and counting the rest."""
        name = printable(self.attribute.name)
        if self.above is None or self.at_most is None:
            return f"{name} {self.outcome(most_values)}"
        return f"{self.attribute.format(self.above)} < {self._replace(above=None).words()}"

    def __str__(self) -> str:
        return self.words()

    def _membership(self, most_values: int | None) -> str:
        values = self.attribute.values
        if len(self.codes) == 1:
            return f"{'!=' if self.negated else '='} {value_text(values[self.codes[0]])}"
        named = [value_text(values[code], in_list=True) for code in self.codes[:most_values]]
        if len(named) < len(self.codes):
            named.append(f"... {len(self.codes) - len(named):,} more")
        return f"{'not in' if self.negated else 'in'} {{{', '.join(named)}}}"


def fold(conditions: Iterable[Condition]) -> list[Condition]:
    """One condition for each attribute, in the order in which they first appear."""
    folded: dict[str, Condition] = {}
    for condition in conditions:
        earlier = folded.get(condition.attribute.name)
        folded[condition.attribute.name] = condition if earlier is None else earlier.both(condition)
    return list(folded.values())


class Conditions:
    """The conditions of one tree."""

    def __init__(self, tree: Tree, schema: Schema) -> None:
        self._tree, self._attributes = tree, schema.attributes
        self._paths: dict[int, dict[str, Condition]] = {0: {}}

    def into(self, node: int) -> Condition:
        """The condition on the branch that leads to a node other than the root."""
        tree, test = self._tree, self._tree.parent.item(node)
        attribute = self._attributes[tree.attribute.item(test)]
        or_missing = tree.missing_child.item(test) == node
        if not attribute.is_categorical:
            threshold = tree.threshold.item(test)
            if node == tree.child_start.item(test):
                return Condition(attribute, at_most=threshold, or_missing=or_missing)
            return Condition(attribute, above=threshold, or_missing=or_missing)
        if tree.other_child.item(test) == node:
            return self.unlisted(test)._replace(or_missing=or_missing)
        codes = tuple(tree.values_into(node).tolist())
        return Condition(attribute, codes=codes, or_missing=or_missing)

    def each(self, nodes: NDArray[np.integer], make: Callable[[Condition], T]) -> list[T]:
        """What a function makes of the condition `into` each node. Like conditions share a call.

        A large tree has far fewer conditions than branches.
        """
        tree, tests = self._tree, self._tree.parent[nodes]
        start, stop = tree.value_start[nodes], tree.value_start[nodes + 1]
        branch, has_one = nodes - tree.child_start[tests], stop - start == 1
        branch[has_one] = tree.values[start[has_one]]
        is_group = (stop - start > 1) | (tree.other_child[tests] == nodes)
        parts = (
            tree.attribute[tests],
            tree.threshold[tests].view(np.int64),  # -0.0 is not written as 0.0 is
            np.where(is_group, -nodes, branch),
            tree.missing_child[tests] == nodes,
        )
        firsts: dict[tuple[int, ...], int] = {}
        keys = zip(*(part.tolist() for part in parts), strict=True)
        alike = list(map(firsts.setdefault, keys, nodes.tolist()))
        made = {node: make(self.into(node)) for node in firsts.values()}
        return [made[node] for node in alike]

    def unlisted(self, test: int) -> Condition:
        """What a categorical test sends to its `other_child` or, with none, answers itself.

        It is the shorter of two lists: the values that go elsewhere, or those that do not.
        """
        tree, attribute = self._tree, self._attributes[self._tree.attribute.item(test)]
        listing = (child for child in tree.children(test) if child != tree.other_child.item(test))
        taken = {code for child in listing for code in tree.values_into(child).tolist()}
        if 2 * len(taken) < len(attribute.values):
            return Condition(attribute, codes=tuple(sorted(taken)), negated=True)
        codes = (code for code in range(len(attribute.values)) if code not in taken)
        return Condition(attribute, codes=tuple(codes))

    def path_to(self, node: int) -> list[Condition]:
        """The conditions from the root to a node, folded. Paths share their work."""
        unknown = []
        while node not in self._paths:
            unknown.append(node)
            node = self._tree.parent.item(node)
        path = self._paths[node]
        for node in reversed(unknown):
            last = self.into(node)
            name = last.attribute.name
            path = self._paths[node] = path | {
                name: path[name].both(last) if name in path else last
            }
        return list(path.values())


def soft_range(tree: Tree, node: int) -> tuple[float, float] | None:
    """The values between which a test sends a case both ways, unless it is a hard one."""
    if tree.soft_low is None or tree.soft_high is None:
        return None
    low, high = tree.soft_low.item(node), tree.soft_high.item(node)
    return (low, high) if low < high else None


def soft_text(tree: Tree, node: int, schema: Schema) -> str:
    """`soft_range` in words. Empty for a hard test."""
    soft, attribute = soft_range(tree, node), schema.attributes[tree.attribute.item(node)]
    return "soft from {} to {}".format(*map(attribute.format, soft)) if soft else ""
