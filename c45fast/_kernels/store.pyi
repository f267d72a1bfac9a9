from typing import Any

import numpy as np
from numpy.typing import NDArray

LEAF: int
BY_THRESHOLD: int
BY_VALUE: int
BY_ONE_VALUE: int
BY_GROUP: int
CHANGED: int
ADDED_TO: int
UNCHANGED: int
AS_GROWN: int
WEIGHT_TOLERANCE: float
GAIN_TOLERANCE: float
NODE: np.dtype[np.void]
SHARE: np.dtype[np.void]

class Pool:
    items: NDArray[Any]
    size: int
    def add(self, items: NDArray[Any]) -> int: ...

class Store:
    nodes: Pool
    mixes: Pool
    groups: Pool
    has_fractions: bool
    n_grown: int
    def __init__(self, n_rows: int) -> None: ...
    def attach(
        self,
        parents: NDArray[Any],
        where: NDArray[np.bool_],
        children: NDArray[Any],
        first_child: NDArray[np.int64],
    ) -> None: ...
    def adopt(self, nodes: NDArray[Any], mixes: NDArray[Any], groups: NDArray[np.int32]) -> int: ...

def sum_grown(parents: NDArray[Any], children: NDArray[Any]) -> None: ...
def sum_children(parents: NDArray[Any], children: NDArray[Any]) -> None: ...
def graft(nodes: NDArray[Any], sources: NDArray[Any]) -> None: ...
def breadth_first(store: Store, root: NDArray[Any]) -> NDArray[Any]: ...
def collect_mixes(
    store: Store, nodes: NDArray[Any], n_shares: int
) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
def make_leaves(
    nodes: NDArray[Any], where: NDArray[np.bool_], estimates: NDArray[np.float64]
) -> None: ...
