from typing import Any

import numpy as np
from numpy.typing import NDArray

def read_short_numbers(
    offsets: NDArray[np.int32], text: NDArray[np.uint8], mark: int, out: NDArray[np.float64]
) -> int: ...
def distinct(
    offsets: NDArray[Any], text: NDArray[np.uint8], skip: NDArray[Any] | None = None
) -> tuple[NDArray[np.int32], NDArray[np.int64], bytearray]: ...
