from typing import Any

import numpy as np
from numpy.typing import NDArray

def no_rows(n_blocks: int) -> NDArray[np.uint64]: ...

class Planes:
    n_rows: int
    n_blocks: int
    def __init__(self, n_rows: int, **layout: NDArray[Any]) -> None: ...
    def fill(
        self, column: int, cells: NDArray[np.float64], thresholds: NDArray[np.float64]
    ) -> None: ...
    def match(
        self, start: NDArray[np.int64], conditions: NDArray[np.int32], out: NDArray[np.int64]
    ) -> None: ...
