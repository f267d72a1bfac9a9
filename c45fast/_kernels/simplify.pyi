import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.estimate import Estimator
from c45fast._kernels.sieve import Sieve

def simplify_rules(
    sieve: Sieve,
    estimator: Estimator,
    rights: NDArray[np.uint64],
    weights: NDArray[np.float64] | None,
    start: NDArray[np.int64],
    conditions: NDArray[np.int32],
    kind: NDArray[np.int32],
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]: ...
