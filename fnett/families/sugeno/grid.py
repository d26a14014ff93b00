"""Rules that pair every fuzzy set of each input with every set of the others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from fnett.arrays import Floats, Ints
from fnett.data.features import Feature
from fnett.errors import InputError
from fnett.families.sugeno.precision import SINGLE

MOST_RULES = 10_000
MOST_COEFFICIENTS = 2_000_000

_SetCount = Annotated[int, Field(ge=1, le=100)]
Sets = _SetCount | tuple[_SetCount, ...]


def check_size(rules: int, inputs: int, outputs: int, remedy: str) -> None:
    if rules > MOST_RULES:
        count = f"{rules:,}" if rules < 10**15 else f"about 10^{math.log10(rules):.0f}"
        raise InputError(
            f"{inputs} inputs make a grid of {count} rules and the limit is {MOST_RULES:,}: {remedy}"
        )
    if (coefficients := rules * outputs * (inputs + 1)) > MOST_COEFFICIENTS:
        raise InputError(
            f"{rules:,} rules over {inputs:,} inputs and {outputs:,} outputs need {coefficients:,} "
            f"coefficients and the limit is {MOST_COEFFICIENTS:,}: {remedy}"
        )


@dataclass(frozen=True)
class RuleGrid:
    """The sets of all inputs are numbered in one row, input after input."""

    sets: tuple[int, ...]

    @classmethod
    def checked(cls, sets: Sets, features: Sequence[Feature], outputs: int) -> Self:
        """An input of two categories has at most two sets. Other indicators enter the consequents only."""
        inputs = list(dict.fromkeys(feature.input for feature in features))
        if not isinstance(sets, int) and len(sets) != len(inputs):
            raise InputError(
                f"`sets` lists {len(sets)} counts for {len(inputs)} inputs: give one for each, or one for all"
            )
        asked = dict.fromkeys(inputs, sets) if isinstance(sets, int) else dict(zip(inputs, sets, strict=True))
        counts = tuple(
            min(asked[feature.input], 1 if feature.opposite is None else 2)
            if feature.is_indicator
            else asked[feature.input]
            for feature in features
        )
        remedy = "lower `sets`, or use the trainer `sugeno` with `rules: auto`"
        check_size(math.prod(counts), len(features), outputs, remedy)
        return cls(counts)

    @cached_property
    def input_of_set(self) -> Ints:
        return np.repeat(np.arange(len(self.sets)), self.sets)

    @cached_property
    def set_of_rule(self) -> Ints:
        """(rules, inputs)"""
        counts = np.array(self.sets)
        strides = np.cumprod(counts[::-1])[::-1] // counts
        places: Ints = np.arange(counts.prod())[:, None] // strides % counts
        places += np.cumsum(counts) - counts
        return places

    @cached_property
    def _uses(self) -> Floats:
        return np.asarray(self.set_of_rule.reshape(-1, 1) == np.arange(sum(self.sets)), dtype=SINGLE)

    def even_partition(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Centres from each input's `low` to its `high`, and widths at which neighbours cross at one half."""
        centres = np.concatenate([np.linspace(*ends) for ends in zip(low, high, self.sets, strict=True)])
        spacing = np.where(high > low, high - low, 1.0) / np.maximum(np.array(self.sets) - 1, 1)
        return centres, spacing[self.input_of_set] / math.sqrt(8 * math.log(2))

    def spread(self, of_sets: Floats) -> Floats:
        """(networks, sets) to (networks, rules, inputs)."""
        return of_sets.take(self.set_of_rule, axis=1)

    def gather(self, of_rules: Floats) -> Floats:
        """The transpose of `spread`: for each set, the sum over the rules that use it."""
        return of_rules.reshape(len(of_rules), -1) @ self._uses
