"""AddRmsNorm in float64, for `hostcore test` and `hostcore gen`."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]


def reference(x1: Array, x2: Array, gamma: Array, epsilon: float) -> tuple[Array, Array, Array]:
    x = x1.astype(np.float64) + x2
    rstd = 1 / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + epsilon)
    return x * rstd * gamma, rstd, x
