"""The echo state network as a model."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import model_validator

from fnett.arrays import Floats, Ints
from fnett.data.records import Records
from fnett.interfaces.dynamic import Dynamic

_BLOCK_ROWS = (512, 4096)
"""The fewest and the most. Each block costs a pass over the sums, so wide states get long ones."""


class Reservoir(Dynamic):
    """x(k) = (1 - leak) x(k-1) + leak tanh(W x(k-1) + D'd(k)),  y(k) = R [x(k), d(k)]

    d(k) is [1, u(k)], followed by y(k-1) if outputs are fed back.
    """

    kind = "echo-state"

    sources: Ints
    """(units, links): the units that each unit hears. With `links`, their weights, this is the sparse W."""
    links: Floats
    drive: Floats
    """D: (len(d), units)."""
    leak: float
    readout: Floats
    """R: (outputs, units + len(d))."""
    washout: int

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        units = len(self.links)
        if (
            self.links.ndim != 2
            or self.sources.shape != self.links.shape
            or not ((self.sources >= 0) & (self.sources < units)).all()
            or self.drive.shape not in [(1 + self.inputs + fed_back, units) for fed_back in (0, self.outputs)]
            or self.readout.shape != (self.outputs, units + len(self.drive))
        ):
            raise ValueError("the reservoir's arrays do not fit one another")
        return self

    @property
    def parameters(self) -> int:
        return self.readout.size

    @property
    def total_weights(self) -> int:
        return self.readout.size + self.links.size + self.drive.size

    @property
    def memory(self) -> int:
        return self.washout

    def for_warmup(self, warmup: int) -> Self:
        """A reservoir forgets gradually, so no warm-up is plainly too short."""
        return self.model_copy(update={"washout": min(warmup, self.washout)})

    @property
    def feedback(self) -> bool:
        return len(self.drive) > 1 + self.inputs

    @property
    def arrays(self) -> tuple[NDArray[np.uint32], Floats, Floats, float, Floats]:
        """In the form that the kernels take."""
        links, drive, readout = (
            np.array(a, float, order="C") for a in (self.links, self.drive, self.readout)
        )
        return np.array(self.sources, np.uint32, order="C"), links, drive, self.leak, readout

    def stepper(self) -> "ReservoirStepper":
        return ReservoirStepper(self)

    def states(self, scaled: Records, origins: Ints, predicted: Floats) -> Iterator[tuple[slice, Floats]]:
        """Yield the rows and their [x, d] block by block, and fill `predicted` on the way.

        Two buffers take turns, so a block stays as it is while the next is computed.
        """
        from fnett.families.recurrent.kernels import run_reservoir

        weights, width = self.arrays, self.readout.shape[1]
        length = min(max(4 * width, _BLOCK_ROWS[0]), _BLOCK_ROWS[1], len(scaled))
        forced, states, buffers = np.zeros(width), np.zeros((1, width)), np.empty((2, length + 1, width))
        for turn, begin in enumerate(range(0, len(scaled), length)):
            buffers[turn % 2, 0] = states[-1]
            states = buffers[turn % 2, : len(scaled) - begin + 1]
            run_reservoir(*weights, scaled.values, scaled.first, origins, begin, forced, states, predicted)
            yield slice(begin, begin + length), states[1:]

    def run(self, scaled: Records, origins: Ints) -> Floats:
        predicted = np.empty(scaled.outputs.shape)
        for _ in self.states(scaled, origins, predicted):
            pass
        return predicted

    def describe(self, names: Sequence[str]) -> tuple[list[str], pd.DataFrame]:
        inputs, outputs = names[: self.inputs], names[self.inputs :]
        sources = [f"unit {unit + 1}" for unit in range(len(self.links))]
        sources += ["1", *(f"{name}(k)" for name in inputs), *(f"{name}(k-1)" for name in outputs)]
        table = pd.MultiIndex.from_product([outputs, sources[: self.readout.shape[1]]], names=["to", "from"])
        lines = [
            f"Echo state network: {len(self.links)} units with {self.links.shape[1]} links each, leak "
            f"{self.leak:g}, {'with' if self.feedback else 'without'} output feedback",
            "The readout's weights act on standardised signals.",
        ]
        return lines, table.to_frame(index=False)[["from", "to"]].assign(weight=self.readout.ravel())


class ReservoirStepper:
    """The state is [x, d]."""

    def __init__(self, model: Reservoir) -> None:
        from fnett.families.recurrent.kernels import advance_reservoir

        self._arrays, self._outputs, self._kernel = model.arrays, model.outputs, advance_reservoir
        self._rest = np.zeros(model.readout.shape[1])
        self._rest[len(model.links)] = 1.0

    def start(self, history: Floats) -> Floats:
        return self.advance(self._rest, np.array(history, float, order="C"))[0]

    def advance(self, state: Floats, signals: Floats) -> tuple[Floats, Floats]:
        state, predicted = state.copy(), np.empty((len(signals), self._outputs))
        self._kernel(*self._arrays, signals, state, predicted)
        return state, predicted
