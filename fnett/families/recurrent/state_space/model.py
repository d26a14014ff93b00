"""The model that averages the runs of one or more state-space networks."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from fnett.arrays import Floats, Ints
from fnett.data.records import Records, Runs
from fnett.families.recurrent.ensemble import Ensemble
from fnett.families.recurrent.state_space.network import WINDOW, StateNetwork
from fnett.families.recurrent.state_space.stepping import Stack, StateStepper, c_source
from fnett.families.recurrent.state_space.units import UNIT_NAMES
from fnett.interfaces.model import Names


class StateSpaceModel(Ensemble):
    """Each network finds its state with an extended Kalman filter, and runs on from there."""

    kind = "state-space"

    networks: tuple[StateNetwork, ...]
    window: int = Field(WINDOW, ge=0)
    """How many rows of a warm-up choose among the guesses of the starting state."""

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        if not self.networks:
            raise ValueError("there is no network")
        first = self.networks[0]
        if (len(first.delays), len(first.limits)) != (self.inputs, self.outputs) or any(
            network.delays != first.delays or not np.array_equal(network.limits, first.limits)
            for network in self.networks
        ):
            raise ValueError("the networks do not fit the model's signals")
        return self

    @property
    def parameters(self) -> int:
        return sum(int(network.free.sum()) for network in self.networks)

    def for_warmup(self, warmup: int) -> Self:
        return self.within(warmup).model_copy(update={"window": min(warmup, self.window)})

    def run_each(self, scaled: Records, origins: Ints) -> Floats:
        runs = Runs(np.arange(len(scaled)), origins)
        return np.array([network.predict(scaled, runs, self.window) for network in self.networks])

    def stepper(self) -> StateStepper:
        return StateStepper(Stack.of(self.networks), self.window)

    @property
    def c_state(self) -> int:
        return Stack.of(self.networks).c_state

    def c_core(self, names: Names) -> str:
        return c_source(Stack.of(self.networks), self.window)

    def describe(self, names: Sequence[str]) -> tuple[list[str], pd.DataFrame]:
        first, outputs = self.networks[0], names[self.inputs :]
        inputs = [
            f"{name}(k-{d})" if d else f"{name}(k)" for name, d in zip(names, first.delays, strict=False)
        ]
        lines, tables = [], []
        for number, network in enumerate(self.networks, 1):
            kinds = [UNIT_NAMES[int(kind)] for kind in network.shapes[:, 0]]
            counts = " and ".join(f"{kinds.count(kind)} {kind}" for kind in UNIT_NAMES if kind in kinds)
            states = f"{network.states} state{'s' * (network.states > 1)}"
            lines.append(f"Network {number}: {states}, {f'{counts} units' if kinds else 'linear'}")
            tables.append(self._weights(network, inputs, outputs, kinds).assign(network=number))
        lines += [f"{outputs[output]} is a running sum." for output in first.integrated]
        lines += [
            f"{name} acts after a delay of {d} steps."
            for name, d in zip(names, first.delays, strict=False)
            if d
        ]
        lines += self.limit_lines(first.limits, names)
        lines.append("The weights act on inputs and outputs in their own units.")
        return lines, pd.concat(tables, ignore_index=True)[["network", "from", "to", "weight"]]

    def _weights(
        self, network: StateNetwork, inputs: list[str], outputs: Sequence[str], kinds: list[str]
    ) -> pd.DataFrame:
        """M and W with the scaling of the signals multiplied in."""
        states, constant = network.states, network.states + self.inputs
        scale, offset = self.scaler.scale, self.scaler.offset
        matrix = np.vstack([network.mixing, np.pad(network.hidden, ((0, 0), (0, network.units)))])
        matrix[:, states:constant] /= scale[: self.inputs]
        matrix[:, constant] -= matrix[:, states:constant] @ offset[: self.inputs]
        matrix[states : states + self.outputs] *= scale[self.inputs :, None]
        matrix[states : states + self.outputs, constant] += offset[self.inputs :]
        units = [f"unit {unit} ({kind})" for unit, kind in enumerate(kinds, 1)]
        sources = [*(f"x{state + 1}(k)" for state in range(states)), *inputs, "1", *units]
        ends = [
            *(f"x{state + 1}(k+1)" for state in range(states)),
            *(f"{name}(k)" for name in outputs),
            *units,
        ]
        to, source = np.indices(matrix.shape).reshape(2, -1)
        table = pd.DataFrame(
            {"from": np.array(sources)[source], "to": np.array(ends)[to], "weight": matrix.ravel()}
        )
        return table[(to < len(network.mixing)) | (source <= constant)]
