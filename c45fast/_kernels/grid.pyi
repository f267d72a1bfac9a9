from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.memory import Slab

class Grid:
    def __init__(self, position: NDArray[np.int32], most_steps: int) -> None: ...
    def rank(
        self, values: NDArray[Any], entries: NDArray[np.uint32], slab: Slab
    ) -> tuple[NDArray[Any], NDArray[np.float64], int] | None: ...

def list_codes(codes: NDArray[Any], n_values: int, entries: NDArray[np.uint32]) -> int: ...
