"""The NARX network, and the model that averages the runs of one or more."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from fnett.arrays import Floats, Ints
from fnett.data.records import Records, Runs
from fnett.families.recurrent.ensemble import Ensemble, consensus
from fnett.families.recurrent.lags import LONGEST_LAG, Lags
from fnett.interfaces.dynamic import CEILING
from fnett.options import Stored

Limits = tuple[tuple[float, float], ...]
_NO_JACOBIAN = np.empty((0, 0, 0))


class Network(Stored):
    """y(k) = V f(b + W'x) + c + Bx, where x holds the lagged inputs and then the lagged outputs.

    `weights` is V (outputs, units), c, b, W (regressors, units) and, if there is a bypass, B (outputs,
    regressors). In this order, what each trainer trains is the first `trained` of them.
    """

    pairs: tuple[tuple[int, int], ...]
    units: int
    weights: Floats
    trained: int
    ramps: int = 0
    """How many units, from the first, have f(z) = sqrt(1 + z^2) - 1. The rest have tanh."""
    limits: Limits = ()
    """Each output's lowest and highest value, if any output saturates."""

    @classmethod
    def linear(cls, lags: Lags, coefficients: Floats) -> Self:
        """From (1 + regressors, outputs) coefficients, the constant first."""
        weights = np.concatenate([coefficients[0], coefficients[1:].T.ravel()])
        return cls(pairs=lags.pairs, units=0, weights=weights, trained=len(weights))

    @property
    def lags(self) -> Lags:
        return Lags(self.pairs)

    @property
    def memory(self) -> int:
        return self.lags.memory

    @property
    def kind(self) -> str:
        counts = {"ramp": self.ramps, "tanh": self.units - self.ramps}
        named = " and ".join(f"{count} {name}" for name, count in counts.items() if count)
        return f"{named} units" if named else "linear"

    def with_weights(self, trained: Floats) -> Self:
        return self.model_copy(update={"weights": np.concatenate([trained, self.weights[self.trained :]])})

    def labels(self, outputs: int) -> tuple[Ints, Ints]:
        """For each weight, where it comes from and where it leads.

        Sources are numbered as the constant, the regressors, the units; ends as the outputs, the units.
        """
        to_outputs, regressors = np.arange(outputs), np.arange(1, len(self.pairs) + 1)
        units, constant = np.arange(self.units), np.array([0])
        blocks = [
            np.meshgrid(units + len(regressors) + 1, to_outputs),
            np.meshgrid(constant, to_outputs),
            np.meshgrid(np.append(constant, regressors), units + outputs, indexing="ij"),
            np.meshgrid(regressors, to_outputs),
        ]
        sources, ends = np.hstack([np.reshape(block, (2, -1)) for block in blocks])[:, : len(self.weights)]
        return sources, ends

    def pole_radius(self, inputs: int, outputs: int) -> float:
        """Of a linear network: the largest pole's size. Above 1, a long enough free run blows up."""
        signals, lags = self.lags.array.T
        fed_back = signals >= inputs
        companion = np.eye(outputs * lags[fed_back].max(initial=1), k=-outputs)
        columns = (lags[fed_back] - 1) * outputs + signals[fed_back] - inputs
        companion[:outputs, columns] = self.weights[outputs:].reshape(outputs, -1)[:, fed_back]
        return float(np.abs(np.linalg.eigvals(companion)).max())

    def run(self, scaled: Records, runs: Runs, predicted: Floats, jacobian: Floats = _NO_JACOBIAN) -> None:
        from fnett.families.recurrent.kernels import run_network

        limits = np.array(self.limits or [(-CEILING, CEILING)] * predicted.shape[1])
        network = (np.array(self.weights, dtype=float), self.units, self.ramps, self.lags.array, limits)
        run_network(*network, scaled.values, scaled.first, *runs, predicted, jacobian)

    def predict(self, scaled: Records, runs: Runs) -> Floats:
        """(rows of the runs, outputs)."""
        predicted = np.empty(scaled.outputs.shape)
        self.run(scaled, runs, predicted)
        return predicted[runs.rows]


def count_weights(regressors: int, units: int, outputs: int, *, bypass: bool) -> int:
    return outputs * (units + 1) + (regressors + 1) * units + bypass * outputs * regressors


class Fallback(Stored):
    """A linear model that takes over as the networks' spread passes twice its own `error` on held-out rows.

    Far from the training data networks go wrong each in its own way, or all blow up.
    """

    network: Network
    error: Floats

    def temper(self, mean: Floats, spread: Floats, linear: Floats) -> Floats:
        doubt = (spread + 1e-9 * np.abs(mean)) / self.error  # at the ceiling all agree
        return linear + (mean - linear) / (1 + (doubt / 2) ** 2)


class NarxModel(Ensemble):
    """Each network feeds back its own outputs, and the prediction is their `consensus`."""

    kind = "narx"

    networks: tuple[Network, ...]
    fallback: Fallback | None = None

    @property
    def parts(self) -> tuple[Network, ...]:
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

    @property
    def total_weights(self) -> int:
        return sum(len(network.weights) for network in self.parts)

    @property
    def memory(self) -> int:
        return max(network.memory for network in self.parts)

    def for_warmup(self, warmup: int) -> Self:
        """Without the networks that look further back, unless all do: made-up lags can ruin a run."""
        model = self.within(warmup)
        reach = max(warmup, *(network.memory for network in model.networks))
        return model.model_copy(update={"fallback": None}) if model.memory > reach else model

    def alone(self) -> Self:
        return super().alone().model_copy(update={"fallback": None})

    def run_each(self, scaled: Records, origins: Ints) -> Floats:
        runs = Runs(np.arange(len(scaled)), origins)
        return np.array([network.predict(scaled, runs) for network in self.networks])

    def run(self, scaled: Records, origins: Ints) -> Floats:
        mean, spread = consensus(self.run_each(scaled, origins))
        if self.fallback is None:
            return mean
        linear = self.fallback.network.predict(scaled, Runs(np.arange(len(scaled)), origins))
        return self.fallback.temper(mean, spread, linear)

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
            lines += [_equation(*group) for table in tables for group in table.groupby("to", sort=False)]
        return lines, pd.concat(tables, ignore_index=True)

    def _in_original_units(self, linear: Network) -> Floats:
        scale, offset, signals = self.scaler.scale, self.scaler.offset, linear.lags.array[:, 0]
        constant, slopes = np.split(linear.weights, [self.outputs])
        slopes = slopes.reshape(self.outputs, -1) * scale[self.inputs :, None] / scale[signals]
        constant = constant * scale[self.inputs :] + offset[self.inputs :] - slopes @ offset[signals]
        return np.concatenate([constant, slopes.ravel()])


def _equation(output: object, terms: pd.DataFrame) -> str:
    constant, *slopes = terms["weight"]
    products = (
        f" {'-' if slope < 0 else '+'} {abs(slope):.6g} {source}"
        for slope, source in zip(slopes, terms["from"][1:], strict=True)
    )
    return f"{output}(k) = {constant:.6g}{''.join(products)}"
