"""The types of the arrays that every package passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

LARGEST_VALUE = 1e290  # in the data, so that sums over many rows stay finite
LARGEST_COUNT = 10**15  # below 2⁵³, so that a count is exact as a double
