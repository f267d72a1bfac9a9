import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.planes import Planes

def block_bounds(planes: Planes) -> NDArray[np.int32]: ...

class Sieve:
    def __init__(self, planes: Planes, bounds: NDArray[np.int32], longest: int) -> None: ...
    def cover(
        self,
        start: NDArray[np.int64],
        conditions: NDArray[np.int32],
        blocks: NDArray[np.int32],
        bits: NDArray[np.uint64],
    ) -> NDArray[np.int64]: ...
