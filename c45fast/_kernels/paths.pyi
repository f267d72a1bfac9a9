import numpy as np
from numpy.typing import NDArray

_Indexes = NDArray[np.int64]

def climb(
    parent: _Indexes, depth: _Indexes, rows: _Indexes, ends: _Indexes
) -> tuple[NDArray[np.int32], _Indexes]: ...
