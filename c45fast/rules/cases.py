"""The training cases as sets of rows, a bit for each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.planes import Planes, no_rows
from c45fast._kernels.sieve import Sieve, block_bounds
from c45fast.data.encode import TrainingSet
from c45fast.learn.weights import Weights
from c45fast.rules.matching import Coder
from c45fast.rules.ruleset import Rules
from c45fast.tasks import Task, even_ranges, together
from c45fast.tree.predict import Predictor
from c45fast.tree.tree import NONE, Tree, starts

Bits = NDArray[np.uint64]
T = TypeVar("T")

BLOCKS_PER_TASK = 100_000  # summed over its rules
MOST_TASKS = 16  # for one list of rules: a task finds repeats only among its own
BLOCKS_PER_PART = 1 << 17  # of covers


class Covered(NamedTuple):
    """The rows that some rules cover; see covers.pyx."""

    start: NDArray[np.int64]
    blocks: NDArray[np.int32]
    bits: Bits

    @staticmethod
    def joined(parts: list["Covered"]) -> "Covered":
        """Lists of covers, one after another."""
        each = ((np.diff(part.start), part.blocks, part.bits) for part in parts)
        sizes, blocks, bits = map(np.concatenate, zip(*each, strict=True))
        return Covered(starts(sizes), blocks, bits)


@dataclass(frozen=True)
class Cases:
    """The cases, in the order of their leaves: those that a rule covers then lie in few blocks."""

    planes: Planes
    bounds: NDArray[np.int32]
    labels: NDArray[Any]
    weights: Weights
    n_classes: int

    @cached_property
    def class_weights(self) -> NDArray[np.float64]:
        """The weight of each class."""
        return np.bincount(self.labels, self.weights, self.n_classes).astype(np.float64)

    def as_bits(self, chosen: NDArray[np.bool_]) -> Bits:
        """Some rows, as a set."""
        rows, packed = no_rows(self.planes.n_blocks), _pack(chosen)
        rows.ravel()[: len(packed)] = packed
        return rows

    def of_class(self, label: int) -> Bits:
        """The rows of a class."""
        return self.as_bits(self.labels == label)

    def of_classes(self, labels: NDArray[np.int32]) -> Bits:
        """`of_class` for each of some."""
        rows = no_rows(len(labels) * self.planes.n_blocks)
        np.concatenate([self.of_class(label) for label in labels.tolist()], out=rows)
        return rows.reshape(len(labels), self.planes.n_blocks, -1)

    def class_weights_in(self, rows: Bits) -> NDArray[Any]:
        """The weight of each class among some rows."""
        words = np.flatnonzero(rows)
        flags = np.unpackbits(rows.ravel()[words].astype("<u8").view(np.uint8), bitorder="little")
        places = np.flatnonzero(flags.view(bool))
        chosen = 64 * words[places // 64] + places % 64
        chosen = chosen[chosen < len(self.labels)]
        weights = None if self.weights is None else self.weights[chosen]
        return np.bincount(self.labels[chosen], weights, self.n_classes)

    def in_shares(self, rules: Rules, work: Callable[[Sieve, Rules], T]) -> Task[list[T]]:
        """Work on some rules, in ranges that are each worth a task."""

        def share(first: int, last: int) -> T:
            some = rules.take(np.arange(first, last))
            return work(Sieve(self.planes, self.bounds, np.diff(some.start).max(initial=0)), some)

        n_shares = min(len(rules) * self.planes.n_blocks // BLOCKS_PER_TASK, MOST_TASKS)
        return together([partial(share, *span) for span in even_ranges(len(rules), n_shares)])

    def covered_by(self, rules: Rules) -> Task[list[Covered]]:
        """The rows that each rule covers, in one or more parts."""
        return [part for parts in (yield from self.in_shares(rules, self._cover)) for part in parts]

    def _cover(self, sieve: Sieve, rules: Rules) -> list[Covered]:
        parts, rest, n_blocks = list[Covered](), rules.start, self.planes.n_blocks
        while len(rest) > 1 or not parts:
            room = min((len(rest) - 1) * n_blocks, BLOCKS_PER_PART + n_blocks)
            blocks, bits = np.empty(room, np.int32), no_rows(room)
            start = sieve.cover(rest, rules.conditions, blocks, bits)
            parts.append(Covered(start, blocks[: start[-1]], bits[: start[-1]]))
            rest = rest[len(start) - 1 :]
        return parts


def code_cases(training: TrainingSet, weights: Weights, tree: Tree, coder: Coder) -> Task[Cases]:
    """The cases, coded for the tree's conditions."""
    # The order changes no result, so a case with a missing value may go down any one branch.
    first_child = np.where(tree.is_leaf, NONE, tree.child_start[:-1]).astype(np.int32)
    predictor = Predictor(replace(tree, missing_child=first_child), training.schema)
    row, node, _ = predictor.arrivals(training.columns)
    order = np.sort(leaves_before(tree)[node] << 32 | row) & 0xFFFFFFFF
    planes = coder.blank(len(order))
    columns = range(len(coder.attributes))
    yield [partial(coder.fill, planes, column, training.columns, order) for column in columns]
    weights = None if weights is None else weights[order]
    return Cases(planes, block_bounds(planes), training.labels[order], weights, tree.n_classes)


def leaves_before(tree: Tree) -> NDArray[np.int64]:
    """How many leaves come before each node, when the tree is printed."""
    levels = [np.arange(*tree.level_start[i : i + 2]) for i in range(1, len(tree.level_start) - 1)]
    below = tree.is_leaf.astype(np.int64)
    for nodes in reversed(levels):
        np.add.at(below, tree.parent[nodes], below[nodes])
    before, running = np.zeros(len(tree), np.int64), starts(below)
    for nodes in levels:
        parents = tree.parent[nodes]
        before[nodes] = before[parents] + running[nodes] - running[tree.child_start[parents]]
    return before


def _pack(chosen: NDArray[np.bool_]) -> Bits:
    packed = np.packbits(chosen, bitorder="little")
    return np.append(packed, np.zeros(-len(packed) % 8, np.uint8)).view("<u8")
