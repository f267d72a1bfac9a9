from typing import Any

import numpy as np
from numpy.typing import NDArray

def count_codes(codes: NDArray[Any], size: int) -> NDArray[np.intp]: ...
def recode(codes: NDArray[Any], table: NDArray[np.int32], out: NDArray[Any]) -> None: ...
