"""The kinds of network that `fuzzy-lm` tries, and their first weights."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, Self, cast

import numpy as np

from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.scaling import Scaler
from fnett.families.fuzzynet.extremes import MOST_FUZZY_INPUTS
from fnett.families.fuzzynet.network import FuzzyNetwork, Propagation
from fnett.families.fuzzynet.propagation import Architecture
from fnett.fuzzy import FuzzyArray

_MOST_SEARCHED_INPUTS = 3
"""With more fuzzy inputs, one trial of `exact` takes longer than all the others together."""
_MOST_TRIED_FUZZY_WEIGHTS = 100
"""A fuzzy weight is four or more parameters, and a step costs the cube of their count."""


class Form(NamedTuple):
    propagation: str
    weights: str
    hidden: tuple[int, ...]
    output: str

    @classmethod
    def of(cls, network: FuzzyNetwork) -> Self:
        weights = "fuzzy" if network.is_fuzzy else "crisp"
        return cls(
            network.propagation, weights, network.hidden, "sigmoid" if network.sigmoid_output else "linear"
        )

    @property
    def encloses(self) -> bool:
        """Whether the answer to a number always holds the answers to the numbers inside it."""
        return self.propagation != "direct"

    @property
    def is_weighted_sum(self) -> bool:
        """Whether it has one crisp weight for each input, whatever the input's ends."""
        return self.encloses and self.weights == "crisp" and not self.hidden

    def random_network(
        self, scalers: tuple[Scaler, Scaler], cuts: int, rng: np.random.Generator
    ) -> FuzzyNetwork:
        """A `direct` one is all zeros: its problem draws weights in the directions that the rows span."""
        direct, sigmoid = self.propagation == "direct", self.output == "sigmoid"
        inputs, targets = ((2 * cuts if direct else 1) * len(scaler.low) for scaler in scalers)
        architecture = Architecture((inputs, *self.hidden, targets), sigmoid)
        network = FuzzyNetwork(
            cuts=cuts,
            input_scaler=scalers[0],
            target_scaler=scalers[1],
            propagation=cast(Propagation, self.propagation),
            hidden=self.hidden,
            sigmoid_output=sigmoid,
            weights=np.zeros((1, architecture.count)) if direct else architecture.random_weights(rng),
            bypass=np.zeros((targets, inputs)) if direct and self.hidden else None,
        )
        return self.given(network)

    def given(self, network: FuzzyNetwork) -> FuzzyNetwork:
        """The network with this form's propagation and kind of weights."""
        weights = network.weight_cuts.copy() if self.weights == "fuzzy" else network.weight_values
        return network.model_copy(update={"propagation": self.propagation, "weights": weights})


LINEAR = Form("direct", "crisp", (), "linear")
"""A linear map between the ends of the cuts."""


def mean_network(networks: Sequence[FuzzyNetwork]) -> FuzzyNetwork:
    """The mean of networks of one hidden layer (before any output sigmoid), as one with all their units."""
    entries, exits = zip(*(network.architecture.layers(network.weights) for network in networks), strict=True)
    bias = sum(layer[..., -1:] for layer in exits)
    layers = (
        np.concatenate(entries, axis=-2),
        np.concatenate([*(e[..., :-1] for e in exits), bias], axis=-1) / len(networks),
    )
    bypasses = [network.bypass for network in networks if network.bypass is not None]
    return networks[0].model_copy(
        update={
            "hidden": (layers[0].shape[-2],),
            "weights": np.concatenate([layer.reshape(*layer.shape[:-2], -1) for layer in layers], axis=-1),
            "bypass": np.mean(bypasses, axis=0) if bypasses else None,
        }
    )


def fuzzy_variables(numbers: FuzzyArray) -> int:
    low, high = numbers.support
    return int(np.count_nonzero((high > low).any(axis=0)))


def candidate_forms(
    data: FuzzyData, propagation: str, weights: str, hidden: tuple[int, ...] | None, output: str
) -> list[Form]:
    """The forms that the options allow, simplest first, less those that cannot suit the data."""
    rows, inputs = len(data), len(data.input_names)
    fuzzy_inputs, fuzzy_targets = fuzzy_variables(data.inputs(2)), fuzzy_variables(data.targets(2))

    def sized(way: str, kind: str) -> tuple[int, ...]:
        """More rows bear more units, within a count of parameters at which steps are quick."""
        each = (
            inputs + 2 * fuzzy_inputs + 1 if way == "direct" else (inputs + 2) * (3 if kind == "fuzzy" else 1)
        )
        wanted = int(np.clip(np.sqrt(rows) / 2.5, 8, 32)) if way == "direct" else 10
        affordable = int(np.clip(rows // 4, 150, 600)) if way == "direct" else 150
        return (max(3, min(wanted, affordable // each)),)

    def either(option: str, *choices: str) -> tuple[str, ...]:
        return choices if option == "auto" else (option,)

    forms = [
        Form(way, kind, layers, last)
        for way, kind in product(
            either(propagation, "direct", "interval", "exact"), either(weights, "crisp", "fuzzy")
        )
        for layers in (((), sized(way, kind)) if hidden is None else (hidden,))
        for last in either(output, "linear", "sigmoid")
        if way != "direct" or (kind, last) == ("crisp", "linear")
    ]
    # `exact` must be quick on these rows, and possible on any that `predict` may be given.
    searchable = 0 < fuzzy_inputs <= _MOST_SEARCHED_INPUTS and inputs <= MOST_FUZZY_INPUTS

    def is_worth_trying(form: Form) -> bool:
        is_fuzzy = form.weights == "fuzzy"
        if (
            output == "auto"
            and form.output == "sigmoid"
            and (form.propagation == "exact" or (is_fuzzy and form.hidden))
        ):
            return False  # these trials are the dearest
        if propagation == "auto" and form.propagation == "exact":
            return (
                searchable and bool(form.hidden) and not is_fuzzy
            )  # one layer of intervals is exact already
        if weights != "auto" or form.propagation == "direct":
            return True
        if not fuzzy_inputs:
            return is_fuzzy == bool(fuzzy_targets)
        count = Architecture((inputs, *form.hidden, len(data.target_names))).count
        return not is_fuzzy or (bool(fuzzy_targets) and count <= _MOST_TRIED_FUZZY_WEIGHTS)

    return list(filter(is_worth_trying, forms))
