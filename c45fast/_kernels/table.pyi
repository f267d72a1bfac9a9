from typing import Any

import numpy as np
from numpy.typing import NDArray

NARROW: int
LANES: int

class Table:
    n_rows: int
    n_attributes: int
    n_classes: int
    n_lists: int
    n_packs: int
    has_gaps: bool
    has_lists: bool
    most_categories: int
    def __init__(
        self,
        codes: list[NDArray[Any]],
        n_values: list[int],
        values: list[NDArray[np.float64] | None],
        labels: NDArray[np.uint16],
        n_classes: int,
        nlogn: NDArray[np.float64] | None = None,
    ) -> None: ...
    def plan_packs(self) -> None: ...
    def fill_packs(self, start: int, stop: int) -> None: ...
    def extract(
        self, nodes: NDArray[Any], rows: NDArray[np.int32], with_packs: bool
    ) -> tuple[Table, NDArray[np.int32]]: ...

def tabulate_nlogn(most: int) -> NDArray[np.float64]: ...
def restore_rows(
    nodes: NDArray[Any], rows: NDArray[np.int32], old_rows: NDArray[np.int32]
) -> None: ...
