"""A batch whose cases are on the workers: one large node, or small ones to hand over together.

It answers the grower and the pruner as a `Batch` does. Each answer is a round of tasks.
"""

from bisect import bisect_right
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import BY_GROUP, LEAF, UNCHANGED
from c45fast.cluster import columns
from c45fast.cluster.cases import Extract
from c45fast.cluster.columns import Share, Test
from c45fast.cluster.crew import Crew, Future
from c45fast.cluster.forest import Forest, pack
from c45fast.cluster.spread import Placed
from c45fast.cluster.subtrees import Job
from c45fast.learn.batch import Ground, Indexes, Nodes, Scores
from c45fast.learn.recipe import Recipe
from c45fast.tasks import Task


@dataclass(frozen=True)
class RemoteSite(Ground):
    """A table on a cluster. Nodes with up to `piece_size` cases are handed over."""

    crew: Crew
    bands: list[Placed]
    n_categories: Indexes

    def band_of(self, attribute: int) -> Placed:
        """The band that has an attribute."""
        return self.bands[bisect_right(self.bands, attribute, key=lambda b: b.attributes.stop)]

    def extract(self, placed: Placed, cases: Future, tested: set[int]) -> Future | Extract:
        """Some cases' codes in a band's tested columns, or in all if there is no test yet."""
        if wanted := [i for i, a in enumerate(placed.attributes) if a in tested or not tested]:
            return self.crew.submit(placed.home, columns.extract, placed.band, cases, wanted)
        counts = self.n_categories[placed.attributes]
        return Extract([None] * len(counts), counts.clip(0).tolist(), (counts < 0).tolist())

    def pack(self, nodes: Nodes) -> Forest:
        """Subtrees, ready to be sent."""
        return pack(self.store, nodes, self.n_categories)


class RemoteScores(NamedTuple):
    """`Scores`, with each attribute's test and the groups that it refers to."""

    gain: NDArray[np.float64]
    split_info: NDArray[np.float64]
    tests: Nodes
    groups: list[NDArray[np.int32]]


@dataclass(frozen=True)
class RemoteDivision:
    """A `Division` of one node."""

    batch: "RemoteBatch"
    children: Nodes
    known_weight: NDArray[np.float64]
    has_unknown: bool
    parent: Indexes
    first_child: Indexes
    cases_of: Callable[[tuple[int, ...]], Future]

    def below(self, chosen: Indexes) -> "RemoteBatch":
        """The batch of some children."""
        return RemoteBatch(self.batch.site, self.children.take(chosen), self.cases_of, chosen)


@dataclass(frozen=True)
class RemoteBatch:
    """Some children of one node, or the root."""

    site: RemoteSite
    nodes: Nodes
    cases_of: Callable[[tuple[int, ...]], Future]  # the `Cases` of some of the children
    places: Indexes  # of these nodes among the children

    @property
    def is_small(self) -> bool:
        """Whether one worker can take it over."""
        return int(self.nodes["size"].sum()) <= self.site.piece_size

    @property
    def cases(self) -> Future:
        """Its cases, which are not worked out before they are needed."""
        return self.cases_of(tuple(self.places.tolist()))

    def take(self, chosen: Indexes) -> "RemoteBatch":
        """Some of the nodes."""
        return replace(self, nodes=self.nodes.take(chosen), places=self.places[chosen])

    def score(self, recipe: Recipe) -> Task[RemoteScores]:
        """Score every attribute, where it is."""
        site, crew = self.site, self.site.crew
        about = self.cases, site.pack(self.nodes), recipe

        def request() -> list[Future]:
            return [crew.submit(b.home, columns.score, b.band, *about) for b in site.bands]

        (answers,) = yield [partial(crew.ask, request)]
        scores: list[Scores] = [answer[0] for answer in answers]
        return RemoteScores(
            np.concatenate([score.gain for score in scores]),
            np.concatenate([score.split_info for score in scores]),
            np.concatenate([tests for _, tests, _ in answers]),
            [groups for _, tests, groups in answers for _ in tests],
        )

    def set_tests(self, attributes: Indexes, scores: RemoteScores, recipe: Recipe) -> None:
        """Give the node the test that was scored for an attribute, or none for LEAF."""
        (attribute,), node = attributes, self.nodes
        if attribute == LEAF:
            return
        node["attribute"] = attribute
        for field in ("kind", "cut", "fill", "threshold"):
            node[field] = scores.tests[field][attribute]
        if node["kind"][0] == BY_GROUP:
            node["cut"] += self.site.store.groups.add(scores.groups[attribute])

    def divide(self, share: Share) -> RemoteDivision:
        """Weigh the node's branches, where the column of its test is."""
        site, crew, node = self.site, self.site.crew, self.nodes
        band, home, attributes, _ = site.band_of(node["attribute"][0])
        about = band, self.cases, self._test(attributes.start), share
        (found,) = crew.ask(lambda: [crew.submit(home, columns.weigh_branches, *about)])
        node["n_unknown"], node["n_children"] = found.node["n_unknown"], len(found.children)
        children = found.children.copy()
        children["mix_start"][children["change"] != UNCHANGED] += site.store.mixes.add(found.mixes)

        @cache
        def cases_of(chosen: tuple[int, ...]) -> Future:
            return crew.submit(home, columns.cases_below, *about, np.array(chosen), bound=False)

        has_unknown, zeros = bool(node["n_unknown"][0]), np.zeros(len(children), np.int64)
        return RemoteDivision(
            self, children, found.known_weight, has_unknown, zeros, zeros[:1], cases_of
        )

    def _test(self, first_attribute: int) -> Test:
        store, node = self.site.store, self.nodes.copy()
        attribute, first, cut = (int(node[f][0]) for f in ("attribute", "first_child", "cut"))
        children = store.nodes.items[first : first + node["n_children"][0]]
        groups = store.groups.items[:0]
        if node["kind"][0] == BY_GROUP:
            groups = store.groups.items[cut : cut + self.site.n_categories[attribute] + 1]
            node["cut"] = 0
        node["attribute"], node["first_child"], node["start"] = attribute - first_attribute, 0, 0
        return Test(attribute - first_attribute, node, children, groups)

    def below(self, division: RemoteDivision, chosen: Indexes) -> Task["RemoteBatch"]:
        """The batch of some children."""
        yield []
        return division.below(chosen)

    def compactly(self, step: Callable[["RemoteBatch"], Task[Nodes]]) -> Task[Nodes]:
        """Run a step. What is handed over is compact already."""
        return step(self)

    def pieces(self, nodes: Nodes, chosen: Indexes) -> list[Indexes]:
        """Each sizeable node alone, and the others in runs that are worth a hand-over."""
        sizes, worthwhile = nodes["size"].take(chosen), self.site.piece_size / 4
        is_alone = sizes > worthwhile
        runs = sizes[~is_alone].cumsum() // (2 * worthwhile)
        together = np.split(chosen[~is_alone], np.flatnonzero(np.diff(runs)) + 1)
        return [piece for piece in (*chosen[is_alone, None], *together) if len(piece)]

    def hand_over(self, job: Job, nodes: Nodes) -> "futures.Future[Any]":
        """Start a job on one worker, with these nodes' subtrees and this batch's rows."""
        site, crew = self.site, self.site.crew

        def run(home: int) -> Any:
            forest, cases = site.pack(nodes), self.cases
            tested = set(np.unique(forest.nodes["attribute"]).tolist()) - {LEAF}

            def request() -> list[Future]:
                extracts = [site.extract(band, cases, tested) for band in site.bands]
                return [crew.submit(home, job, cases, extracts, forest)]

            return crew.ask(request)[0]

        return crew.in_turn(run)
