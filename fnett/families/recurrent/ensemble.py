"""What models that average several networks share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.data.records import Records
from fnett.interfaces.dynamic import CEILING, Dynamic
from fnett.interfaces.model import Single


def consensus(predictions: Floats) -> tuple[Floats, Floats]:
    """Over the first axis: a mean that no wild network can spoil, and the median distance from the median.

    Each prediction is first clipped to within twice that distance of the median.
    """
    from fnett.families.recurrent.kernels import robust_mean

    count, *shape = predictions.shape
    found = np.empty((2, predictions.size // count, 1))
    robust_mean(np.ascontiguousarray(predictions).reshape(count, *found.shape[1:]), found)
    return found[0].reshape(shape), found[1].reshape(shape)


C_CONSENSUS = f"""
static double clip(double x, double low, double high) {{ return x < low ? low : x > high ? high : x; }}
static double bounded(double x) {{ return clip(x, -{CEILING}, {CEILING}); }}

/* Sorts its argument. */
static double median(double *values) {{
    for (int i = 1; i < NETWORKS; i++)
        for (int j = i; j > 0 && values[j] < values[j - 1]; j--) {{
            const double moved = values[j];
            values[j] = values[j - 1];
            values[j - 1] = moved;
        }}
    return (values[(NETWORKS - 1) / 2] + values[NETWORKS / 2]) / 2;
}}

/* The networks' mean, with each clipped to within twice their spread of the median. */
static double consensus(double *values, double *spread) {{
    double distances[NETWORKS], total = 0;
    const double middle = median(values);
    for (int n = 0; n < NETWORKS; n++) distances[n] = fabs(values[n] - middle);
    *spread = median(distances);
    for (int n = 0; n < NETWORKS; n++) total += clip(values[n], middle - 2 * *spread, middle + 2 * *spread);
    return total / NETWORKS;
}}
"""


class Ensemble(Dynamic):
    """Each network runs by itself, and the prediction is their `consensus`."""

    networks: tuple[Any, ...]
    """The best comes first."""
    held_out_rmse: tuple[float, ...] = ()
    """In free run and original units: of the first network alone, and of several together."""

    @property
    def parts(self) -> tuple[Any, ...]:
        """All networks that a run needs."""
        return self.networks

    @property
    def total_weights(self) -> int:
        return sum(len(network.weights) for network in self.parts)

    @property
    def memory(self) -> int:
        return int(max(network.memory for network in self.parts))

    @abstractmethod
    def run_each(self, scaled: Records, origins: Ints) -> Floats:
        """What `run` gives, for each of the `parts`: (parts, rows, outputs)."""

    def run(self, scaled: Records, origins: Ints) -> Floats:
        return consensus(self.run_each(scaled, origins))[0]

    def disagreement(self, scaled: Records, origins: Ints) -> Floats:
        return consensus(self.run_each(scaled, origins)[: len(self.networks)])[1]

    def within(self, warmup: int) -> Self:
        """Without the networks that need a longer warm-up, unless all do."""
        reach = max(warmup, min(network.memory for network in self.networks))
        return self.model_copy(update={"networks": tuple(n for n in self.networks if n.memory <= reach)})

    def limit_lines(self, limits: Floats, names: Sequence[str]) -> list[str]:
        """A sentence for each of the (outputs, 2) scaled limits that saturates."""
        values = self.scaler.scale[self.inputs :, None] * limits + self.scaler.offset[self.inputs :, None]
        return [
            f"{names[self.inputs + output]} is clipped {('below', 'above')[side]} at {value:.12g}."
            for (output, side), value in np.ndenumerate(values)
            if abs(limits[output, side]) < CEILING
        ]

    def alone(self) -> Self:
        return self.model_copy(update={"networks": self.networks[:1]})

    def single(self) -> Single | None:
        if len(self.networks) == 1 or len(self.held_out_rmse) != 2:
            return None
        return Single(self.alone(), "Its free-run RMSE on held-out rows", *self.held_out_rmse)
