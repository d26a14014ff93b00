"""The model that averages the runs of one or more NARX networks."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from fnett.arrays import Floats, Ints
from fnett.data.records import Records, Runs
from fnett.families.recurrent.ensemble import Ensemble
from fnett.families.recurrent.lags import LONGEST_LAG
from fnett.families.recurrent.narx_network import Fallback, NarxNetwork, count_weights, limits_array
from fnett.families.recurrent.narx_stepping import NarxStack, NarxStepper, c_source
from fnett.interfaces.model import Names

_WRITTEN_ERROR = 1e-7
"""Of one step of a printed equation, in standard deviations. A free run adds up many such errors."""


class NarxModel(Ensemble):
    """Each network feeds back its own outputs, and the prediction is their `consensus`."""

    kind = "narx"

    networks: tuple[NarxNetwork, ...]
    fallback: Fallback | None = None

    @property
    def parts(self) -> tuple[NarxNetwork, ...]:
        return (*self.networks, self.fallback.network) if self.fallback else self.networks

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        if not self.networks:
            raise ValueError("there is no network")
        if self.fallback and self.fallback.error.shape != (self.outputs,):
            raise ValueError("the fallback's errors do not fit the outputs")
        for network in self.parts:
            sizes = [
                (count_weights(len(network.pairs), network.units, self.outputs, bypass=bypass),)
                for bypass in (False, True)
            ]
            if not 0 <= network.ramps <= network.units or network.weights.shape not in sizes:
                raise ValueError("a network's weights do not fit its lags and units")
            if len(network.limits) not in (0, self.outputs):
                raise ValueError("a network's limits do not fit its outputs")
            for signal, lag in network.pairs:
                if not (
                    0 <= signal < self.inputs + self.outputs and (signal >= self.inputs) <= lag <= LONGEST_LAG
                ):
                    raise ValueError("a network has a lag that cannot be")
        return self

    @property
    def parameters(self) -> int:
        return sum(network.trained for network in self.parts)

    def for_warmup(self, warmup: int) -> Self:
        """Without the networks that look further back, unless all do: made-up lags can ruin a run."""
        model = self.within(warmup)
        reach = max(warmup, *(network.memory for network in model.networks))
        return model.model_copy(update={"fallback": None}) if model.memory > reach else model

    def alone(self) -> Self:
        return super().alone().model_copy(update={"fallback": None})

    def run_each(self, scaled: Records, origins: Ints) -> Floats:
        runs = Runs(np.arange(len(scaled)), origins)
        return np.array([network.predict(scaled, runs) for network in self.parts])

    def run(self, scaled: Records, origins: Ints) -> Floats:
        from fnett.families.recurrent.kernels import tempered_mean

        found = np.empty((2, len(scaled), self.outputs))
        tempered_mean(self.run_each(scaled, origins), self._linear_error, found)
        return np.asarray(found[0])

    def stepper(self) -> NarxStepper:
        return NarxStepper(self._stack)

    @property
    def _linear_error(self) -> Floats:
        return np.array(self.fallback.error if self.fallback else (), float)

    @property
    def _stack(self) -> NarxStack:
        return NarxStack.of(self.parts, self._linear_error, self.inputs, self.outputs)

    @property
    def c_state(self) -> int:
        return 1 + math.prod(self._stack.past_shape)

    def c_core(self, names: Names) -> str:
        return c_source(self._stack)

    def describe(self, names: Sequence[str]) -> tuple[list[str], pd.DataFrame]:
        lines, tables = [], []
        for number, network in enumerate(self.parts, 1):
            regressors = [f"{names[s]}(k-{lag})" if lag else f"{names[s]}(k)" for s, lag in network.pairs]
            units = [f"unit {unit + 1}" for unit in range(network.units)]
            sources, ends = network.labels(self.outputs)
            table = {
                "network": number,
                "from": np.array(["1", *regressors, *units])[sources],
                "to": np.array([*names[self.inputs :], *units])[ends],
                "weight": network.weights if network.units else self._in_original_units(network),
                "trained": np.arange(len(sources)) < network.trained,
            }
            tables.append(pd.DataFrame(table))
            kind = network.kind + (", for when the others disagree" if number > len(self.networks) else "")
            lags = ", ".join(f"{name} {lags}" for name, lags in network.lags.by_name(names).items())
            lines.append(f"Network {number}: {kind}; lags {lags}")
        if any(network.units for network in self.networks):
            lines.append("The weights of a network with units act on standardised signals.")
        else:
            sizes = np.maximum(np.abs(self.scaler.low), np.abs(self.scaler.high))
            for network, weights in zip(self.parts, tables, strict=True):
                terms = np.append(1.0, sizes[network.lags.array[:, 0]])
                for output, (name, rows) in enumerate(weights.groupby("to", sort=False), self.inputs):
                    lines.append(_equation(name, rows, terms / self.scaler.scale[output]))
        lines += self.limit_lines(limits_array(self.networks[0].limits, self.outputs), names)
        return lines, pd.concat(tables, ignore_index=True)

    def _in_original_units(self, linear: NarxNetwork) -> Floats:
        scale, offset, signals = self.scaler.scale, self.scaler.offset, linear.lags.array[:, 0]
        constant, slopes = np.split(linear.weights, [self.outputs])
        slopes = slopes.reshape(self.outputs, -1) * scale[self.inputs :, None] / scale[signals]
        constant = constant * scale[self.inputs :] + offset[self.inputs :] - slopes @ offset[signals]
        return np.concatenate([constant, slopes.ravel()])


def _equation(output: object, terms: pd.DataFrame, sizes: Floats) -> str:
    """With as many digits as it takes to compute what the model does, where the terms have these `sizes`."""
    weights = terms["weight"].to_numpy()
    for digits in range(6, 18):
        written = [f"{abs(weight):.{digits}g}" for weight in weights]
        if np.abs(np.array(written, float) - np.abs(weights)) @ sizes < _WRITTEN_ERROR:
            break
    products = (
        f" {'-' if weight < 0 else '+'} {number} {source}"
        for weight, number, source in list(zip(weights, written, terms["from"], strict=True))[1:]
    )
    return f"{output}(k) = {'-' * int(weights[0] < 0)}{written[0]}{''.join(products)}"
