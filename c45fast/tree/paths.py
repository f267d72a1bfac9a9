"""The nodes that rows pass through."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.paths import climb
from c45fast.data.schema import Columns
from c45fast.tree.predict import Arrivals, Predictor
from c45fast.tree.tree import Tree, starts


class Paths(NamedTuple):
    """A rows-by-nodes indicator in CSR form: row i visits `indices[indptr[i]:indptr[i + 1]]`."""

    indices: NDArray[np.int32]
    indptr: NDArray[np.int64]
    shape: tuple[int, int]

    def toarray(self) -> NDArray[np.int64]:
        """The indicator as a dense array."""
        dense = np.zeros(self.shape, np.int64)
        dense[np.arange(self.shape[0]).repeat(np.diff(self.indptr)), self.indices] = 1
        return dense


def paths(tree: Tree, predictor: Predictor, columns: Columns, n_jobs: int | None = None) -> Paths:
    """Every node that any share of each row visits, in order."""
    parent, depth = tree.parent, tree.depth

    def visit(arrivals: Arrivals) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        return climb(parent, depth, arrivals.row, arrivals.node)

    nodes, counts = zip(*predictor.with_arrivals(visit, columns, n_jobs), strict=True)
    indptr = starts(np.concatenate(counts))
    return Paths(np.concatenate(nodes), indptr, (len(indptr) - 1, len(tree)))
