from typing import Any

import numpy as np
from numpy.typing import NDArray

class Slab:
    def __init__(self, total_size: int) -> None: ...
    def empty(self, count: int, dtype: np.dtype[Any]) -> NDArray[Any]: ...

def large(count: int, dtype: np.dtype[Any]) -> NDArray[Any]: ...
