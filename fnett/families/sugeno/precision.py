"""The float type of mini-batch training."""

from typing import Any

import numpy as np

SINGLE: np.dtype[Any] = np.dtype(np.float32)
"""It is twice as fast as double precision, and finer than the batches' noise."""
