"""The IF of a rule in words: "area is large" for a number, and "sex is female" for a category."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fnett.arrays import Floats, Ints, Texts
from fnett.data.features import Feature
from fnett.families.sugeno.grid import RuleGrid
from fnett.families.sugeno.model import RuleModel

_SIZES = ("very small", "small", "medium", "large", "very large")
_SIZE_LIMITS = (-1.3, -0.4, 0.4, 1.3)
_GRID_WORDS = {1: ("anything",), 2: _SIZES[1::2], 3: _SIZES[1:4], 4: _SIZES[:2] + _SIZES[3:], 5: _SIZES}
_MOST_CONDITIONS = 6
_MOST_LEVELS = 3
_NARROW = 1.4  # a bracket's width in standard deviations, where that of all rows is 2
_LEAST_SELECTIVITY = 0.02  # beside that of the rule's most telling set
_USUAL_SHARE = 0.85  # of a rule's rows, which the categories that it names must hold


def size_words(deviations: Floats) -> Texts:
    """For values in standard deviations from the training mean."""
    return np.array(_SIZES, dtype=object)[np.searchsorted(_SIZE_LIMITS, deviations)]


def levels_of(features: Sequence[Feature], values: Floats) -> tuple[list[str], Floats]:
    """The categories that one input's indicators stand for, and their values on the last axis.

    A lone indicator also stands for its opposite.
    """
    if len(features) > 1:
        return [feature.level for feature in features], values
    (lone,) = features
    return [lone.level, lone.opposite or f"not {lone.level}"], np.concatenate([values, 1 - values], axis=-1)


class Conditions:
    def __init__(self, model: RuleModel, features: Sequence[Feature]) -> None:
        self._model, self._features = model, features
        self._middles = model.centres if model.middles is None else model.middles
        subjects: dict[tuple[str, str], list[int]] = {}
        for column, feature in enumerate(features):
            subjects.setdefault((feature.input, feature.kind), []).append(column)
        self._subjects = list(subjects.values())

    def premise(self, network: int, rule: int) -> str:
        """A grid's conditions in the inputs' order, or else the most telling ones first."""
        selectivity = self.selectivity[network, rule]
        if self._model.sets is not None:
            named = [self._on_grid(network, rule, column) for column in np.flatnonzero(selectivity).tolist()]
            return " AND ".join(named) or "the inputs are anything"
        subjects = [columns for columns in self._subjects if selectivity[columns].any()]
        named = []
        for columns in sorted(subjects, key=lambda columns: -selectivity[columns].sum()):
            if len(named) == _MOST_CONDITIONS:
                break
            if self._features[columns[0]].is_indicator:
                named += self._of_category(network, rule, columns)
            elif self._is_telling(network, rule, columns[0]):
                named.append(self._of_number(network, rule, columns[0]))
        if weaker := len(subjects) - len(named):
            named.append(f"{weaker} weak{'er' * bool(named)} condition{'s' * (weaker > 1)}")
        return " AND ".join(named) or "the inputs are anything"

    def word(self, network: int, rule: int, column: int) -> str:
        """For a number's set: its rank on a grid, or else where the rule's rows lie among all."""
        sets = self._model.sets
        if sets is None:
            return str(size_words(self._middles[network, rule])[column])
        count, rank = sets[column], self._set_ranks[network, rule, column]
        return _GRID_WORDS[count][rank] if count in _GRID_WORDS else f"level {rank + 1} of {count}"

    def _is_telling(self, network: int, rule: int, column: int) -> bool:
        """Whether a number's set matters, and the rule's rows lie off its middle or close together."""
        if self._model.middles is None:
            return True
        low, high = self._model.encoding.apply(self._model.spans[:, network, rule])[:, column]
        unusual = abs(self._middles[network, rule, column]) > _SIZE_LIMITS[2] or high - low < _NARROW
        selectivity = self.selectivity[network, rule]
        return bool(unusual and selectivity[column] >= _LEAST_SELECTIVITY * selectivity.max())

    def _on_grid(self, network: int, rule: int, column: int) -> str:
        if (feature := self._features[column]).is_indicator:
            return feature.statement(bool(self._set_ranks[network, rule, column]))
        return self._of_number(network, rule, column)

    def _of_number(self, network: int, rule: int, column: int) -> str:
        low, high = self._model.spans[:, network, rule, column]
        digits = digits_for(max(abs(low), abs(high)), self._model.input_scaler.scale[column])
        word = self.word(network, rule, column)
        return f"{self._features[column].input} is {word} [{low:.{digits}g} to {high:.{digits}g}]"

    def _of_category(self, network: int, rule: int, columns: list[int]) -> list[str]:
        """Nothing if the rule's rows are of many categories, or of those that nearly all rows have."""
        model, features = self._model, [self._features[column] for column in columns]
        means = np.array(
            [model.encoding.scaler.undo(self._middles[network, rule]), model.input_scaler.offset]
        )
        levels, (own, overall) = levels_of(features, means[:, columns])
        order = np.argsort(-own, kind="stable")
        usual = order[: np.searchsorted(own[order].cumsum(), _USUAL_SHARE) + 1]
        if len(usual) > _MOST_LEVELS or overall[usual].sum() >= _USUAL_SHARE:
            return []
        named = " or ".join(levels[place] for place in usual)
        return [f"{features[0].input} is {named} [{own[usual].sum():.0%}]"]

    @cached_property
    def selectivity(self) -> Floats:
        """(networks, rules, inputs): how far a set tells its rule from the average rule, or 0 if it cannot.

        It is the variance of the gap between their log-memberships, over a standard normal input or over an
        indicator's two values.
        """
        model, seen, scaler = self._model, self._model.input_scaler, self._model.encoding.scaler
        slopes, bends = (
            array - np.einsum("nr,nrj->nj", model.shares, array)[:, None]
            for array in (model.precisions * model.centres, model.precisions)
        )
        midway = (0.5 - scaler.offset) / scaler.scale
        of_indicators = ((slopes - bends * midway) * seen.scale / scaler.scale) ** 2
        indicators = [feature.is_indicator for feature in self._features]
        varies = (np.array(model.sets or model.rules) > 1) & (seen.high > seen.low)
        return np.asarray((np.where(indicators, of_indicators, slopes**2 + bends**2 / 2) + 1e-300) * varies)

    @cached_property
    def _set_ranks(self) -> Ints:
        """In a grid, the place of each rule's sets among their input's, whose order training can change."""
        grid = RuleGrid(self._model.sets or ())
        centres = np.empty((len(self._model.centres), sum(grid.sets)))
        centres[:, grid.set_of_rule] = self._model.centres
        order = np.lexsort((centres, np.broadcast_to(grid.input_of_set, centres.shape)))
        return np.asarray(order.argsort(axis=1)[:, grid.set_of_rule] - grid.set_of_rule[0])


def digits_for(size: float, deviation: float) -> int:
    """The digits that tell values of this size apart, in a column of that standard deviation."""
    size = max(size, deviation)
    return max(3 + int(np.log10(size / deviation)), min(int(np.log10(size)) + 1, 10))
