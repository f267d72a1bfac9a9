from typing import Any

import numpy as np

STEP: np.dtype[np.void]

class Tests:
    def __init__(self, tree: Any, inputs: Any, listed: Any, steps: Any) -> None: ...
