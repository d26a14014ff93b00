"""`agcrisp`: crisp weights, and the exponents of polynomial nodes, found by a genetic algorithm."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData
from fnett.errors import InputError
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.objective import CutError, Errors
from fnett.families.fuzzynet.propagation import Architecture, Pass, as_numbers, as_signal
from fnett.families.fuzzynet.trainer import (
    BATCH,
    EPOCHS_ON_A_BATCH,
    MOST_EPOCHS,
    MOST_WEIGHT_ENDS,
    PaperTrainer,
)
from fnett.fuzzy import FuzzyArray
from fnett.interfaces.model import Names
from fnett.numerics.genetic import generations
from fnett.numerics.loop import Point

MOST_EXPONENT = 5
_WEIGHT_LIMIT = 20.0  # on scaled variables, a sigmoid of this slope is already a step
_FARTHEST = 1e20
"""Scaled inputs are held within this, so that their powers stay finite."""


def polynomial_pass(architecture: Architecture, genes: Floats, signal: Floats) -> Pass:
    """The first layer's nodes give b + sum of w x^k. `genes` are the weights, then that layer's exponents.

    That is a linear layer over all powers of the inputs, in which each link uses one. The paper takes only
    positive x. Below the training range x^k goes on as -|x|^k, so that it still maps a cut by its ends.
    """
    inputs, units, *later = architecture.sizes
    first = architecture.layers(genes)[0]
    exponents = genes[..., architecture.count :].reshape(first[..., :-1].shape)
    powers = range(1, MOST_EXPONENT + 1)
    links = np.concatenate([first[..., :-1] * (exponents == k) for k in powers] + [first[..., -1:]], axis=-1)
    size = np.minimum(np.abs(signal), _FARTHEST)
    raised = np.concatenate([np.copysign(size**k, signal) for k in powers], axis=-2)
    nodes = Pass(Architecture((MOST_EXPONENT * inputs, units)), links.reshape(*genes.shape[:-1], -1), raised)
    if not later:
        return nodes
    rest = genes[..., units * (inputs + 1) : architecture.count]
    return Pass(Architecture((units, *later), architecture.sigmoid_output), rest, nodes.output)


class _PolynomialError(CutError):
    def _propagate(self, weights: Floats, inputs: Floats, targets: Floats) -> Errors:
        forward = polynomial_pass(self.architecture, weights, inputs)
        return Errors(forward, forward.output - targets)


class EvolvedNetwork(FuzzyNetwork):
    kind = "polynomial-fuzzy-network"

    exponents: Floats | None = None
    """(1, units inputs): of the first layer's links, where its nodes are polynomial or linear."""

    @model_validator(mode="after")
    def _check_exponents(self) -> Self:
        inputs, units, *_ = self.architecture.sizes
        if self.exponents is not None and (self.is_fuzzy or self.exponents.shape != (1, units * inputs)):
            raise ValueError("the exponents do not fit the first layer")
        return self

    @property
    def parameters(self) -> int:
        return super().parameters + (0 if self.exponents is None else self.exponents.size)

    def propagate(self, inputs: FuzzyArray) -> FuzzyArray:
        if self.exponents is None:
            return super().propagate(inputs)
        genes = np.hstack([self.weights, self.exponents])
        return as_numbers(polynomial_pass(self.architecture, genes, as_signal(inputs)).output)

    def c_core(self, names: Names) -> str:
        if self.exponents is not None:
            raise InputError("only a network of sigmoid nodes can be exported as C")
        return super().c_core(names)

    def describe(self) -> list[str]:
        polynomial = ["The first layer's nodes are polynomial: b + the sum of weight x^exponent."]
        return super().describe() + ([] if self.exponents is None else polynomial)

    def export(self, inputs: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        cuts = super().export(inputs, targets)
        cuts.loc[(cuts["layer"] == 1) & (self.exponents is not None), "activation"] = "polynomial"
        return self._with_exponents(cuts, rows_of_a_weight=2)

    def weight_table(self, inputs: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        return self._with_exponents(super().weight_table(inputs, targets), rows_of_a_weight=1)

    def _with_exponents(self, weights: pd.DataFrame, rows_of_a_weight: int) -> pd.DataFrame:
        if self.exponents is None:
            return weights
        exponents = np.ones(self.architecture.count, dtype=int)
        exponents[np.flatnonzero(~self.architecture.is_bias)[: self.exponents.size]] = self.exponents[0]
        return weights.assign(exponent=exponents.repeat(rows_of_a_weight))


class AGCrisp(PaperTrainer):
    """The paper's AGCrisp: crisp weights, by a real-coded genetic algorithm on the error of all cuts."""

    name = "agcrisp"
    fuzzy_weights: ClassVar[bool] = False

    nodes: Literal["sigmoid", "linear", "polynomial"] = "sigmoid"
    """The first hidden layer's nodes. With no hidden layer, `polynomial` applies to the outputs."""
    population: int = Field(60, ge=4, le=100_000)
    """How many networks each generation has."""
    epochs: int = Field(600, ge=0, le=MOST_EPOCHS)
    """The most generations."""
    batch: int = Field(BATCH, ge=1)
    """With more rows than this, each ten generations work on a new random sample of this many."""

    def check(self, data: FuzzyData) -> None:
        super().check(data)
        count = self.architecture(data).count
        if count * self.population > MOST_WEIGHT_ENDS:
            raise InputError(
                f"the population has {count * self.population:,} genes; the limit is {MOST_WEIGHT_ENDS:,}"
            )
        if self.nodes != "sigmoid" and self.start is not None:
            raise InputError(f"`start` holds sigmoid nodes, so it does not go with `nodes: {self.nodes}`")
        if self.nodes != "sigmoid" and self.output == "sigmoid" and not self.hidden:
            raise InputError(
                f"with no hidden layer, `nodes: {self.nodes}` does not go with `output: sigmoid`"
            )

    def _error(self, network: FuzzyNetwork, inputs: Floats, targets: Floats) -> CutError:
        kind = CutError if self.nodes == "sigmoid" else _PolynomialError
        # Selection needs only the order of the errors, which single precision gives in under half the time.
        single: Any = np.float32
        return kind(network.architecture, inputs.astype(single), targets.astype(single), fuzzy=False)

    def _epochs(self, error: CutError, network: FuzzyNetwork, rng: np.random.Generator) -> Iterator[Point]:
        architecture, own = network.architecture, network.weight_values[0]
        if self.start is not None:
            weights = (
                own
                + rng.normal(size=(self.population, len(own))) * np.linspace(0, 0.3, self.population)[:, None]
            )
        elif self.nodes == "sigmoid":
            weights = np.vstack([architecture.random_weights(rng) for _ in range(self.population)])
            weights += rng.normal(0, 0.3, weights.shape)
        else:
            weights = rng.normal(0, 0.5, (self.population, len(own)))
        links = 0 if self.nodes == "sigmoid" else architecture.sizes[0] * architecture.sizes[1]
        most = MOST_EXPONENT if self.nodes == "polynomial" else 1
        limit = np.maximum(_WEIGHT_LIMIT, 2 * np.abs(weights).max(axis=0))
        population = np.hstack([weights, rng.integers(1, most + 1, (self.population, links))])
        while True:
            is_sample = error.draw(self.batch, rng)
            history = generations(
                lambda genes: error.losses(genes[:, None]),
                population,
                rng,
                low=np.append(-limit, np.ones(links)),
                high=np.append(limit, np.full(links, most)),
                whole=np.arange(len(own) + links) >= len(own),
            )
            for latest, losses in islice(history, EPOCHS_ON_A_BATCH if is_sample else None):
                population = latest
                yield Point(population[0], float(losses[0]))

    def _trained(self, network: FuzzyNetwork, x: Floats) -> FuzzyNetwork:
        weights, exponents = np.split(x[None], [network.architecture.count], axis=1)
        return EvolvedNetwork(
            **dict(network) | {"weights": weights, "exponents": exponents if exponents.size else None}
        )
