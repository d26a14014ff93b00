"""What the trainers of networks share: their options, their limits and their first weights."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, TypeAlias

import numpy as np
from pydantic import Field

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData, scaled
from fnett.errors import InputError
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.objective import CutError
from fnett.families.fuzzynet.propagation import Architecture, as_signal
from fnett.families.fuzzynet.weights_file import read_network
from fnett.fuzzy import DEFAULT_CUTS, MOST_CUTS
from fnett.interfaces.trainer import Fit, OnStep, Trainer
from fnett.numerics.loop import Point, minimise
from fnett.options import Attachment

MOST_WEIGHT_ENDS = 20_000_000
MOST_EPOCHS = 10_000_000

BATCH = 500
"""Rows. Their error is within a few percent of that of all rows, which is enough to steer by."""
EPOCHS_ON_A_BATCH = 10
"""Few enough that no batch is learned by heart, and enough to pay for scoring a new one."""

Hidden: TypeAlias = Annotated[tuple[Annotated[int, Field(ge=1, le=10_000)], ...], Field(max_length=20)]


class NetworkTrainer(Trainer[FuzzyData]):
    task = "fuzzy"

    cuts: int = Field(DEFAULT_CUTS, ge=2, le=MOST_CUTS)
    """How many alpha-cuts stand for a fuzzy number."""
    goal: float = Field(0.0, ge=0)
    """Stop once the training error is this low."""
    start: Attachment | None = None
    """Start from the weights in this file, as `fnett show --format csv` writes them. It sets the layers."""

    def prepare(self) -> None:
        # glibc returns freed memory to the system until it has once freed a larger array than a pass uses.
        # Mapping those pages afresh in each epoch makes a fit of a few hundred rows 2 to 5 times as slow.
        np.empty(2**21)

    def _check_size(self, data: FuzzyData, hidden: tuple[int, ...], ends: int = 1) -> None:
        sizes = (ends * len(data.input_names), *hidden, ends * len(data.target_names))
        count = Architecture(sizes).count * (2 * self.cuts if ends == 1 else 1)
        if count > MOST_WEIGHT_ENDS:
            raise InputError(
                f"`hidden` and `cuts` need {count:,} ends of weights; the limit is {MOST_WEIGHT_ENDS:,}"
            )

    def _read_start(self, data: FuzzyData, hidden: object, output: str) -> FuzzyNetwork | None:
        """The network in `start`, which the options that were set must not contradict."""
        if self.start is None:
            return None
        network = read_network(self.start, data, self.cuts)
        found = {"hidden": network.hidden, "output": "sigmoid" if network.sigmoid_output else "linear"}
        for option, asked in (("hidden", hidden), ("output", output)):
            if asked not in (type(self).model_fields[option].default, found[option]):
                shown = list(network.hidden) if option == "hidden" else found[option]
                raise InputError(f"{self.start.name} has `{option}: {shown}`: leave that option out")
        return network


class PaperTrainer(NetworkTrainer):
    """A rule that improves the weights of a network, with interval arithmetic, once in each epoch."""

    fuzzy_weights: ClassVar[bool]

    hidden: Hidden = (10,)
    """How many sigmoid units each hidden layer has."""
    output: Literal["linear", "sigmoid"] = "linear"
    """The output units. Sigmoid ones span the target's declared range, or else that of the training rows."""
    epochs: int = Field(2000, ge=0, le=MOST_EPOCHS)
    """The most passes over the training rows."""

    def check(self, data: FuzzyData) -> None:
        self._check_size(data, self.hidden)
        network = self._read_start(data, self.hidden, self.output)
        if network is not None and network.propagation == "direct":
            raise InputError(
                f"`start` holds a `direct` network, which fuzzy-lm trains and {self.name} does not"
            )

    def fit(self, data: FuzzyData, rng: np.random.Generator, on_step: OnStep) -> Fit[FuzzyNetwork]:
        network = self._read_start(data, self.hidden, self.output) or self._random_network(data, rng)
        network = network.model_copy(update={"propagation": "interval"})
        inputs, targets = (
            as_signal(scaled(numbers(self._trained_cuts), scaler))
            for numbers, scaler in (
                (data.inputs, network.input_scaler),
                (data.targets, network.target_scaler),
            )
        )
        error = self._error(network, inputs, targets)
        solution = minimise(
            self._epochs(error, network, rng), steps=self.epochs, goal=self.goal, on_step=on_step
        )
        model = self._trained(network, solution.x)
        return Fit(
            model, solution.reason, figures={"weight_ambiguity": model.weight_ambiguity, "work": error.work}
        )

    def architecture(self, data: FuzzyData) -> Architecture:
        sizes = (len(data.input_names), *self.hidden, len(data.target_names))
        return Architecture(sizes, sigmoid_output=self.output == "sigmoid")

    def _random_network(self, data: FuzzyData, rng: np.random.Generator) -> FuzzyNetwork:
        architecture = self.architecture(data)
        sigmoid = architecture.sigmoid_output
        input_scaler, target_scaler = data.scalers(declared=sigmoid)
        # Outputs start at the targets' means. Otherwise the first steps drag all weights the same way.
        means = target_scaler.apply(data.targets(2).value).mean(axis=0).clip(0.01, 0.99)
        weights = architecture.random_weights(rng)
        architecture.layers(weights)[-1][..., -1] = np.log(means / (1 - means)) if sigmoid else means
        return FuzzyNetwork(
            cuts=self.cuts,
            input_scaler=input_scaler,
            target_scaler=target_scaler,
            hidden=self.hidden,
            sigmoid_output=sigmoid,
            weights=weights,
        )

    @property
    def _trained_cuts(self) -> int:
        return self.cuts

    def _error(self, network: FuzzyNetwork, inputs: Floats, targets: Floats) -> CutError:
        return CutError(network.architecture, inputs, targets, fuzzy=self.fuzzy_weights)

    def _trained(self, network: FuzzyNetwork, x: Floats) -> FuzzyNetwork:
        return network.model_copy(update={"weights": x})

    @abstractmethod
    def _epochs(
        self, error: CutError, network: FuzzyNetwork, rng: np.random.Generator
    ) -> Iterator[Point]: ...
