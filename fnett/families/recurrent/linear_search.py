"""The choice of a linear model's orders and delays."""

import itertools
from collections.abc import Iterable, Sequence

from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.least_squares import USUAL_MEMORY, LeastSquares, estimate_delays, longest_lag
from fnett.families.recurrent.validation import ROUNDING, Fold, score

_ORDERS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20)


class LinearSearch:
    """Finds the inputs' `delays`, and scores least-squares models of many orders on held-out rows."""

    def __init__(self, folds: Sequence[Fold]) -> None:
        scaled = folds[0].scaled
        self.scaled, self.folds, self.longest = scaled, folds, longest_lag(scaled)
        self.delays = estimate_delays(scaled)
        windows = [self.window(USUAL_MEMORY, USUAL_MEMORY, delays) for delays in (self.delays, ())]
        everything = Lags(tuple(sorted({pair for window in windows for pair in window.pairs})))
        self.fits = [LeastSquares(scaled, everything, fold.fitted) for fold in folds]
        self.scores: dict[Lags, float] = {}
        orders = [order for order in _ORDERS if order <= self.longest]
        for delays in dict.fromkeys([self.delays, (0,) * scaled.inputs]):
            outputs, inputs = self._best(zip(orders[1:], orders[1:], strict=True), delays)
            outputs, inputs = self._best(itertools.product([outputs], orders), delays)
            self._best(itertools.product(orders[not scaled.inputs :], [inputs]), delays)

    def fewest_lags(self, slack: float) -> Lags:
        """Of those whose error is within the share `slack` of the best."""
        good_enough = (1 + slack) * min(self.scores.values()) + ROUNDING
        return min((lags for lags, error in self.scores.items() if error <= good_enough), key=len)

    def ranked(self, slack: float) -> list[Lags]:
        """`fewest_lags`, then the others by their error."""
        return list(
            dict.fromkeys([self.fewest_lags(slack), *sorted(self.scores, key=self.scores.__getitem__)])
        )

    def window(self, outputs: int, inputs: int, delays: Sequence[int]) -> Lags:
        """`Lags.orders`, up to the longest lag."""
        pairs = Lags.orders(self.scaled, min(outputs, self.longest), min(inputs, self.longest), delays).pairs
        longest = max(USUAL_MEMORY, max(delays, default=0) + USUAL_MEMORY // 2)
        return Lags(tuple(pair for pair in pairs if pair[1] <= longest))

    def _best(self, orders: Iterable[tuple[int, int]], delays: Sequence[int]) -> tuple[int, int]:
        """The first pair of orders within 1% of the best."""
        errors = {pair: self._score(self.window(pair[0], pair[1], delays)) for pair in orders}
        return next(pair for pair, error in errors.items() if error <= 1.01 * min(errors.values()))

    def _score(self, lags: Lags) -> float:
        if lags not in self.scores:
            pairs = zip(self.folds, self.fits, strict=True)
            self.scores[lags] = score([fold.errors(fits.network(lags)) for fold, fits in pairs])
        return self.scores[lags]
