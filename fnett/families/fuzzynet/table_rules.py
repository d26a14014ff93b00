"""The rows of a table of words, kept as local corrections so that each is answered as it was written.

A network that fills in missing rules well is smooth, and so misses some of those that it was shown. Each row
adds its own residual near its own inputs, and nothing at any other cell of the table.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData, scaled
from fnett.data.scaling import Scaler
from fnett.families.fuzzynet.widening import ROUNDING
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.words import LinguisticVariable
from fnett.options import Stored

WIDTH_WEIGHT = 0.25
"""Enough to tell `?` from a middle label, while a number at a label's centre stays near that label."""
_MOST_RULES = 2000  # each costs about as much in `predict` as a hidden unit
_MOST_CELLS = 200
"""An input with no labels and more values than this, or than half the rows, is measured."""
_PAIRS_IN_A_BLOCK = 2**20


class TableRules(Stored):
    """correction = sum over rules of residual x product over inputs of max(0, 1 - distance / reach).

    A number's place is its value and its ambiguity times `WIDTH_WEIGHT`. Distances add both differences.
    """

    conditions: Floats
    """(rules, inputs, 2 cuts), scaled as all of these are."""
    conclusions: Floats
    """(rules, targets, 2 cuts)"""
    reach: Floats
    """(inputs, rules): the distance to the input's nearest other cell."""
    residuals: Floats
    """(rules, targets, 2 cuts)"""

    @classmethod
    def fitted(
        cls, data: FuzzyData, scalers: tuple[Scaler, Scaler], cuts: int, respond: Callable[[Floats], Floats]
    ) -> Self | None:
        """None unless the targets are labels, the inputs words or levels, and no two rows conflict."""
        words = [data.words.get(name, LinguisticVariable()) for name in data.target_names]
        if not all(own.labels for own in words):
            return None
        true = data.targets(cuts)
        if any(own.distances(true[:, i]).min(axis=1).max() > 0 for i, own in enumerate(words)):
            return None
        inputs, targets = scaled(data.inputs(cuts), scalers[0]).outline, scaled(true, scalers[1]).outline
        places = _places(inputs)
        _, first, rule = np.unique(np.hstack(list(places.mT)), axis=0, return_index=True, return_inverse=True)
        if (targets != targets[first][rule]).any():
            return None
        reach = []
        for index, (name, own) in enumerate(zip(data.input_names, places, strict=True)):
            cells, labels = np.unique(own, axis=1), data.words.get(name, LinguisticVariable())
            if cells.shape[1] > min(_MOST_CELLS, len(labels.labels) + max(len(data) / 2, 2)):
                return None
            if labels.labels and scalers[0].low[index] < scalers[0].high[index]:
                unit = (labels.numbers(cuts).outline - scalers[0].offset[index]) / scalers[0].scale[index]
                cells = np.hstack([cells, _places(unit[:, None])[0]])
            apart = _distances(cells, own[:, first])
            reach.append(apart.min(axis=0, where=apart > ROUNDING, initial=1e9))
        residuals = targets[first] - respond(inputs[first])
        kept = np.sort(np.argsort(-np.abs(residuals).max(axis=(1, 2)), kind="stable")[:_MOST_RULES])
        return cls(
            conditions=inputs[first[kept]],
            conclusions=targets[first[kept]],
            reach=np.array(reach)[:, kept],
            residuals=residuals[kept],
        )

    @cached_property
    def places(self) -> Floats:
        return _places(self.conditions)

    def corrected(self, inputs: Floats, answers: Floats) -> Floats:
        """Both are outlines (rows, variables, 2 cuts)."""
        rows, corrections = max(1, _PAIRS_IN_A_BLOCK // len(self.residuals)), []
        for start in range(0, len(inputs), rows):
            nearness = np.ones(1)
            for own, places, reach in zip(
                _places(inputs[start : start + rows]), self.places, self.reach, strict=True
            ):
                nearness = nearness * np.maximum(1 - _distances(own, places) / reach, 0)
            corrections.append(np.tensordot(nearness, self.residuals, 1))
        return np.sort(answers + np.concatenate(corrections))

    def joined(self, inputs: Floats, answers: Floats) -> Floats:
        """The answers, widened to hold the conclusion of each rule whose conditions lie inside the inputs."""
        outward = np.repeat([-1.0, 1.0], inputs.shape[-1] // 2)
        given, reached = outward * inputs + ROUNDING, outward * answers
        for conditions, conclusions in zip(
            outward * self.conditions, outward * self.conclusions, strict=True
        ):
            holds = (conditions <= given).all(axis=(1, 2))
            reached[holds] = np.maximum(reached[holds], conclusions)
        return np.asarray(outward * reached)


def _places(outlines: Floats) -> Floats:
    """(rows, inputs, 2 cuts) to (inputs, 2, rows)."""
    numbers = FuzzyArray.from_outline(outlines)
    return np.stack([numbers.value.T, WIDTH_WEIGHT * numbers.ambiguity.T], axis=1)


def _distances(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.abs(first[0, :, None] - second[0]) + np.abs(first[1, :, None] - second[1]))
