from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import Store
from c45fast._kernels.table import Table

def score_attributes(
    table: Table,
    store: Store,
    rules: dict[str, Any],
    nodes: NDArray[Any],
    rows: NDArray[np.int32],
    weights: NDArray[np.float64] | None,
    lists: NDArray[np.uint32],
    lengths: NDArray[np.int32],
    gains: NDArray[np.float64],
    split_infos: NDArray[np.float64],
    cuts: NDArray[np.int32],
    first_attribute: int,
    stop_attribute: int,
) -> None: ...
def complete_tests(
    table: Table,
    store: Store,
    rules: dict[str, Any],
    nodes: NDArray[Any],
    rows: NDArray[np.int32],
    weights: NDArray[np.float64] | None,
    lists: NDArray[np.uint32],
    lengths: NDArray[np.int32],
    cuts: NDArray[np.int32],
) -> None: ...
def least_to_try(rules: dict[str, Any], known: float, n_classes: int) -> float: ...
def snap_thresholds(nodes: NDArray[Any], values: NDArray[np.float64], midpoints: bool) -> None: ...
