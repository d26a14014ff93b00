"""How sure a counted proportion is."""

import numpy as np

from fnett.arrays import Floats

_Z = 1.959964  # the normal's 97.5% point


def wilson_interval(share: float | Floats, trials: int | Floats) -> Floats:
    """The 95% interval, (2, ...). It keeps a width where the share p of n trials is 0 or 1.

    (p + w/2 ± sqrt(w p (1 - p) + w²/4)) / (1 + w), with w = z² / n
    """
    weight = _Z**2 / trials
    middle, reach = share + weight / 2, np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return np.clip(np.array([middle - reach, middle + reach]) / (1 + weight), 0, 1)
