from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import Store
from c45fast._kernels.table import Table

class Division:
    nodes: NDArray[Any]
    children: NDArray[Any]
    parent: NDArray[np.int64]
    first_child: NDArray[np.int64]
    known_weight: NDArray[np.float64]
    has_unknown: bool
    def __init__(
        self,
        table: Table,
        store: Store,
        nodes: NDArray[Any],
        rows: NDArray[np.int32],
        weights: NDArray[np.float64] | None,
        lists: tuple[NDArray[np.uint32], NDArray[np.int32]] | None,
    ) -> None: ...
    def weigh(self, shares: NDArray[np.float64] | None) -> None: ...
    def without_places(self) -> Division: ...
    def cases_of(
        self, chosen: NDArray[np.int64]
    ) -> tuple[NDArray[Any], NDArray[np.int32], NDArray[np.float64] | None]: ...

def make_root(
    table: Table, store: Store, rows: NDArray[np.int32], weights: NDArray[np.float64] | None
) -> NDArray[Any]: ...
