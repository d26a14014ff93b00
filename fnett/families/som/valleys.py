"""The evidence that the density has a valley between two components of a mixture."""

import math
from functools import cached_property

import numpy as np

from fnett.arrays import Floats
from fnett.families.som import mixture_kernels as kernels
from fnett.families.som import tuning
from fnett.numerics.kmeans import relative_distances


def one_peak_likelihood(places: Floats) -> float:
    """The best log-likelihood among boxes, wedges and domes (betas), and bells of any skew (lognormals)."""
    n = len(places)
    width = np.ptp(places) * (n + 1) / (n - 1)
    at = (places - places.min()) / width + 1 / (n + 1)
    mean = at.mean()
    size = max(mean * (1 - mean) / at.var() - 1, 1 / min(mean, 1 - mean))
    a, b = mean * size, (1 - mean) * size
    beta = np.sum((a - 1) * np.log(at) + (b - 1) * np.log1p(-at))
    beta += n * (math.lgamma(size) - math.lgamma(a) - math.lgamma(b))
    shifts = 0.003 * math.sqrt(10) ** np.arange(7)
    logs = np.log(np.stack([at - at.min(), at.max() - at])[:, None] + shifts[:, None])
    lognormals = -n / 2 * np.log(2 * np.pi * np.e * logs.var(axis=2)) - logs.sum(axis=2)
    return float(max(beta, lognormals.max()) - n * np.log(width))


class Valley:
    """Two components' rows on the line that parts them best, where two Gaussians are fitted to them again.

    The evidence is the valley's depth plus the rows' shape, or else the emptiness of the gap between them.
    Those two cost more than the depth, and are worked out only where they could decide.
    """

    def __init__(self, first: Floats, second: Floats, line: Floats) -> None:
        self._first, self._second = first, second
        self._places = np.concatenate([first @ line, second @ line])
        self._pair = kernels.two_gaussians(self._places, len(first))
        self._depth = kernels.against_level(self._places, self._pair)

    def margin(self, needed: float, least: float, most: float, by_gap: bool = True) -> float:
        """The evidence less what is `needed`, where the shape may add from `least` to `most`.

        Without `by_gap`, emptiness does not count. The sign is exact, and the size only where it is small.
        """
        margin = self._depth - needed
        if -most < margin <= -least:
            margin += min(max(self._shape, least), most)
        if margin <= 0 and by_gap and self._first.shape[1] <= tuning.GAP_AXES:
            margin = max(margin, self._emptiness - needed)
        return margin

    @cached_property
    def _shape(self) -> float:
        """The two Gaussians against one peak, on all their rows. A box's edges speak against a chance dip.

        A gain counts half, as heavy tails give one too.
        """
        n, (heights, means, precisions) = len(self._places), self._pair[:, :, None]
        two = np.logaddexp(*(heights - precisions * np.square(self._places - means) / 2)).sum()
        two -= n * math.log(n * math.sqrt(2 * math.pi))
        gain = float(two - one_peak_likelihood(self._places) - tuning.SHAPE_PRICE)
        return min(gain, gain / 2)

    @cached_property
    def _emptiness(self) -> float:
        """k log 2 - log n, where k rows on one side are nearer to its edge than the other side is.

        Along an unbroken line of rows a step is that long with chance 2^-k, and there are n steps. This sees
        the gap between a crescent's tip and another's side, which no straight line shows well.
        """
        places = np.split(self._places, [len(self._first)])
        first, second = (
            rows[np.argsort(sign * own)[: tuning.GAP_ROWS]]
            for rows, own, sign in zip((self._first, self._second), places, (-1, 1), strict=True)
        )
        squares = relative_distances(first, second) + np.vecdot(first, first)[:, None]
        a, b = divmod(int(squares.argmin()), len(second))
        fewer, more = sorted(
            int(np.count_nonzero(np.square(rows - rows[end]).sum(axis=1) < squares[a, b])) - 1
            for rows, end in ((first, a), (second, b))
        )
        # A dense edge beside a thin tail is no gap. A tip has half as many rows near as a side has.
        return min(more, 2 * fewer + 2) * math.log(2) - math.log(len(self._places))
