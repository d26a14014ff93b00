"""Linear least squares on lagged signals, and the delays that it finds."""

import math

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.data.records import Records
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.narx_network import NarxNetwork

USUAL_MEMORY = 20
"""Only a delay makes a chosen model look further back, as every lag lengthens the warm-up that users need."""
_LONGEST_DELAY = 300
"""A third of one part of the sample that a search sees."""
_MOST_REGRESSORS = 300
_BLOCK_ROWS = 2048
_INPUT_RIDGE = 4.0
"""An input's weight is expected to be about half of the output's usual step."""
_SIGNIFICANT = 5.0
"""In standard errors: what none of some hundreds of correlations reaches by chance."""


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

    def network(self, lags: Lags) -> NarxNetwork:
        return NarxNetwork.linear(lags, self.solve(lags)[0])


def longest_lag(scaled: Records) -> int:
    """The most lags of one signal that a search tries, which leaves several rows for each coefficient."""
    regressors = min(int((scaled.ages > 0).sum()) // 5, _MOST_REGRESSORS)
    return max(min(2 * USUAL_MEMORY, scaled.typical_length // 4, regressors // len(scaled.names)), 1)


def estimate_delays(scaled: Records) -> tuple[int, ...]:
    """For each input, how many of its first lags a model of high order does as well without, by the BIC.

    An input with no linear effect at all gets 0.
    """
    longest = longest_lag(scaled)
    offsets = [max(lag - longest // 2, 0) if lag > longest // 2 else 0 for lag in _strongest_lags(scaled)]
    everything = Lags.orders(scaled, min(longest, USUAL_MEMORY), longest, offsets)
    fits = LeastSquares(scaled, everything)

    def criterion(signal: int, delay: int) -> float:
        lags = Lags(tuple((s, lag) for s, lag in everything.pairs if s != signal or lag >= delay))
        return float(np.sum(fits.count * np.log(fits.solve(lags)[1]) + len(lags) * math.log(fits.count)))

    delays = []
    for signal, offset in enumerate(offsets):
        skipped = int(np.argmin([criterion(signal, offset + lag) for lag in range(longest + 2)]))
        delays.append(offset + skipped if skipped <= longest else 0)
    return tuple(delays)


def _strongest_lags(scaled: Records) -> list[int]:
    """For each input, the lag at which it best explains what the outputs' own past does not, or else 0.

    Both are first freed of what their own past predicts (prewhitening), which sharpens the peak.
    """
    order, ages = min(4, longest_lag(scaled)), scaled.ages
    rows = scaled.rows_with_past(order)
    news = np.zeros(scaled.values.shape)
    for signal, values in enumerate(scaled.values.T):
        past = np.column_stack(
            [np.ones(len(rows)), *(values[(rows - lag).clip(0)] for lag in range(1, order + 1))]
        )
        news[rows, signal] = values[rows] - past @ np.linalg.lstsq(past, values[rows])[0]
    news /= np.sqrt((news**2).mean(axis=0)) + 1e-9
    inputs, outputs = news[:, : scaled.inputs], news[:, scaled.inputs :]
    strengths = np.array(
        [
            np.abs(inputs[: len(news) - lag].T @ (outputs[lag:] * (ages[lag:, None] >= lag))).max(axis=1)
            for lag in range(min(_LONGEST_DELAY, scaled.typical_length // 3) + 1)
        ]
    )
    # The first lag near the peak, as a periodic input repeats the peak in every period.
    first = (strengths >= 0.8 * strengths.max(axis=0)).argmax(axis=0)
    return list(np.where(strengths.max(axis=0) > _SIGNIFICANT * math.sqrt(len(news)), first, 0).tolist())
