"""Linear least squares on lagged signals, and the choice of their orders and delays."""

import itertools
import math
from collections.abc import Iterable, Sequence

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.data.records import Records
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.network import Network
from fnett.families.recurrent.validation import Fold, score

_ORDERS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20)
_LONGEST_DELAY = 100
USUAL_MEMORY = 20
"""Only a delay makes a chosen model look further back, as every lag lengthens the warm-up that users need."""
_MOST_REGRESSORS = 300
_BLOCK_ROWS = 2048
_INPUT_RIDGE = 4.0


class LeastSquares:
    """Sums of products over some rows, from which a one-step model on any subset of the lags is solved."""

    def __init__(self, scaled: Records, lags: Lags, fitted: Bools | None = None) -> None:
        rows = scaled.rows_with_past(lags.memory, fitted)
        self.count, self.outputs = len(rows), scaled.outputs.shape[1]
        self.column = {pair: column for column, pair in enumerate(lags.pairs, 1)}
        # The diagonal is just enough to settle constant and equal columns.
        self.products = np.eye(1 + len(lags) + self.outputs) * self.count * 1e-13
        for block in np.array_split(rows, len(rows) // _BLOCK_ROWS + 1):
            table = np.column_stack(
                [np.ones(len(block)), lags.regressors(scaled, block), scaled.outputs[block]]
            )
            self.products += table.T @ table
        # Lags of a smooth input are nearly equal, and plain least squares gives them huge opposed weights
        # that any rougher input sets off. So they are expected to be of the size of the output's steps.
        steps = np.mean((scaled.outputs[rows] - scaled.outputs[rows - 1]) ** 2)
        of_inputs = 1 + np.flatnonzero(lags.array[:, 0] < scaled.inputs)
        self.products[of_inputs, of_inputs] += _INPUT_RIDGE * self.solve(lags)[1].mean() / (steps + 1e-13)

    def solve(self, lags: Lags) -> tuple[Floats, Floats]:
        """The coefficients (1 + regressors, outputs), and each output's mean squared error."""
        used = self.products[[0, *(self.column[pair] for pair in lags.pairs)]]
        targets = used[:, -self.outputs :]
        coefficients = np.linalg.solve(used[:, [0, *(self.column[pair] for pair in lags.pairs)]], targets)
        left = self.products.diagonal()[-self.outputs :] - (coefficients * targets).sum(axis=0)
        return np.asarray(coefficients, float), np.maximum(left / self.count, 1e-13)

    def network(self, lags: Lags) -> Network:
        return Network.linear(lags, self.solve(lags)[0])


def longest_lag(scaled: Records) -> int:
    """The longest lag that a search tries, which leaves several rows for each coefficient."""
    regressors = min(int((scaled.ages > 0).sum()) // 5, _MOST_REGRESSORS)
    return max(min(_LONGEST_DELAY, scaled.typical_length // 4, regressors // len(scaled.names)), 1)


def estimate_delays(scaled: Records, longest: int) -> tuple[int, ...]:
    """For each input, how many of its first lags a model of high order does as well without, by the BIC.

    An input with no linear effect at all gets 0.
    """
    everything = Lags.orders(scaled, min(longest, USUAL_MEMORY), longest)
    fits = LeastSquares(scaled, everything)

    def criterion(signal: int, delay: int) -> float:
        lags = Lags(tuple((s, lag) for s, lag in everything.pairs if s != signal or lag >= delay))
        return float(np.sum(fits.count * np.log(fits.solve(lags)[1]) + len(lags) * math.log(fits.count)))

    delays = [np.argmin([criterion(s, delay) for delay in range(longest + 2)]) for s in range(scaled.inputs)]
    return tuple(int(delay) if delay <= longest else 0 for delay in delays)


class LinearSearch:
    """Finds the inputs' `delays`, and scores least-squares models of many orders on held-out rows."""

    def __init__(self, folds: Sequence[Fold]) -> None:
        scaled = folds[0].scaled
        self.scaled, self.folds, self.longest = scaled, folds, longest_lag(scaled)
        everything = Lags.orders(scaled, min(self.longest, USUAL_MEMORY), self.longest)
        self.fits = [LeastSquares(scaled, everything, fold.fitted) for fold in folds]
        self.delays = estimate_delays(scaled, self.longest)
        self.scores: dict[Lags, float] = {}
        orders = [order for order in _ORDERS if order <= self.longest]
        for delays in dict.fromkeys([self.delays, (0,) * scaled.inputs]):
            outputs, inputs = self._best(zip(orders[1:], orders[1:], strict=True), delays)
            outputs, inputs = self._best(itertools.product([outputs], orders), delays)
            self._best(itertools.product(orders[not scaled.inputs :], [inputs]), delays)

    def fewest_lags(self, slack: float) -> Lags:
        """Of those whose error is within the share `slack` of the best."""
        good_enough = (1 + slack) * min(self.scores.values())
        return min((lags for lags, error in self.scores.items() if error <= good_enough), key=len)

    def window(self, outputs: int, inputs: int, delays: Sequence[int]) -> Lags:
        """`Lags.orders`, up to the longest lag."""
        pairs = Lags.orders(self.scaled, outputs, inputs, delays).pairs
        longest = min(max(USUAL_MEMORY, max(delays, default=0) + USUAL_MEMORY // 2), self.longest)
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
