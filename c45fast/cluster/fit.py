"""From a table in parts to a tree, on the active cluster."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import dask
import numpy as np

from c45fast._kernels.store import BY_THRESHOLD, LEAF, Store
from c45fast.cluster import columns
from c45fast.cluster.crew import Crew, Future, active_crew
from c45fast.cluster.forest import Forest, unpack
from c45fast.cluster.parts import Source
from c45fast.cluster.remote import RemoteBatch, RemoteSite
from c45fast.cluster.spread import Placed, Weigh, spread
from c45fast.cluster.top import TopGrower, TopPruner
from c45fast.data.census import Census
from c45fast.data.schema import Schema
from c45fast.errors import OptionError
from c45fast.learn.builder import Draft, Progress, grow_root, prune_root, reporter
from c45fast.learn.coding import count_categories
from c45fast.learn.fit import Summary, summarise
from c45fast.learn.flatten import flatten
from c45fast.learn.recipe import Recipe
from c45fast.options import whole_number
from c45fast.tasks import Workers
from c45fast.tree.tree import Tree

HAND_OVER = "c45fast.hand-over"  # the Dask setting that overrides `_hand_over_size`
GROWING_BYTES_PER_CELL = 10  # a code, a list entry, and their copies in the piece at hand
GROWING_BYTES_PER_CASE = 100
FEWEST_CASES_WORTH_A_TASK = 100_000


def fit_on_cluster(
    source: Source,
    encoding: dict[str, Any],
    weigh: Weigh,
    recipe: Recipe,
    progress: Progress,
    check: Callable[[Schema], Any] | None,
) -> tuple[Census, str | None, Tree, Summary]:
    """Learn one tree. The cluster's event log gets its figures, under the topic "c45fast"."""
    with active_crew() as crew:
        census, weighting, bands = spread(crew, source, encoding, weigh, progress)
        schema, n_categories = census.schema, count_categories(census.schema)
        if check is not None:
            check(schema)
        cases = crew.submit(bands[0].home, columns.all_cases, bands[0].band, bound=False)
        (root,) = crew.ask(lambda: [crew.submit(None, columns.weigh_root, cases)])
        size = _hand_over_size(crew, census.rows, len(n_categories))
        bands = [band for band in bands if band.attributes]
        site = RemoteSite(Store(0), size, None, crew, bands, n_categories)

        def root_batch(stage: str, store: Store) -> Any:
            settle = reporter(progress, stage, root.nodes["weight"][0])
            here = replace(site, store=store, settle=settle)
            return RemoteBatch(here, unpack(store, root), lambda _: cases, np.arange(1))

        # Each thread only waits for tasks; there are more than the workers have, to keep them busy.
        n_threads = 2 * crew.n_threads + 2
        growing = grow_root(root_batch("growing", site.store), recipe, schema, TopGrower)
        draft = grown = _with_thresholds(site, Workers(n_threads).run(growing).root, recipe)
        if recipe.prune:
            pruning = prune_root(root_batch("pruning", grown.store), grown, recipe, TopPruner)
            draft = Workers(n_threads).run(pruning)
        tree = flatten(draft.root, draft.store, n_categories, len(schema.classes), recipe)
        figures = {"rounds": crew.rounds, "hand_over": size, "bands": len(bands)}
        crew.client.log_event("c45fast", figures | {"encoded_bytes": sum(b.size for b in bands)})
        return census, weighting, tree, summarise(grown, tree, recipe)


def _hand_over_size(crew: Crew, n_rows: int, n_attributes: int) -> int:
    """As many cases as memory allows, but so few that every thread gets some."""
    if (given := dask.config.get(HAND_OVER, None)) is not None:
        if not whole_number(1).accepts(given):
            raise OptionError(f"{HAND_OVER} must be a whole number, at least 1, not {given!r}")
        return int(given)
    fitting = crew.task_bytes // (GROWING_BYTES_PER_CELL * n_attributes + GROWING_BYTES_PER_CASE)
    fair = max(n_rows // crew.n_threads, FEWEST_CASES_WORTH_A_TASK)
    return max(min(fitting, fair, n_rows // 2 if len(crew.homes) > 1 else n_rows), 1)


def _with_thresholds(site: RemoteSite, root: Any, recipe: Recipe) -> Draft:
    """A grown tree with its thresholds, which only the keepers of the columns can work out."""
    forest: Forest = site.pack(root)
    nodes, crew = forest.nodes, site.crew
    tests = np.flatnonzero((nodes["attribute"] != LEAF) & (nodes["kind"] == BY_THRESHOLD))
    tests = tests[nodes["attribute"][tests].argsort()]
    ends = nodes["attribute"][tests].searchsorted([band.attributes.stop for band in site.bands])

    def snap(placed: Placed, own: Any) -> Future:
        about = nodes.take(own), placed.attributes.start, recipe.midpoints
        return crew.submit(placed.home, columns.snap, placed.band, *about)

    snapped = crew.ask(lambda: list(map(snap, site.bands, np.split(tests, ends))))
    nodes.put(tests, np.concatenate(snapped))
    store = Store(0)
    return Draft(unpack(store, forest), store)
