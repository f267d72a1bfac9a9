from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.divide import Division
from c45fast._kernels.table import Table

def follow_cases(
    division: Division,
    chosen: NDArray[np.int64],
    children: NDArray[Any],
    lists: NDArray[np.uint32],
    lengths: NDArray[np.int32],
    new_lists: NDArray[np.uint32],
    new_lengths: NDArray[np.int32],
    places_in_cache: int,
    first_attribute: int,
    stop_attribute: int,
) -> None: ...
def restrict_lists(
    table: Table,
    lists: NDArray[np.uint32],
    place: NDArray[np.int32],
    size: int,
    new_lists: NDArray[np.uint32],
    lengths: NDArray[np.int32],
) -> None: ...
