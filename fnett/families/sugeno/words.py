"""Rules as sentences and as a table, in the units of the user's columns."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from fnett.arrays import Floats, Ints, Texts
from fnett.families.sugeno.grid import Grid
from fnett.families.sugeno.model import RuleClassifier, RuleModel, RuleRegressor

_SIZES = ("very small", "small", "medium", "large", "very large")
_SIZE_LIMITS = (-1.3, -0.4, 0.4, 1.3)  # in standard deviations from the training mean
_GRID_WORDS = {1: ("anything",), 2: _SIZES[1::2], 3: _SIZES[1:4], 4: _SIZES[:2] + _SIZES[3:], 5: _SIZES}
_MOST_CONDITIONS = 6
_LEAST_CLASS_SHARE = 0.08
_EXPLAINING_RULES = 3


class Wording:
    """A model with the names of its columns. Rules are numbered from 1 in each network."""

    def __init__(self, model: RuleModel, inputs: Sequence[str], targets: Sequence[str]) -> None:
        self._model, self._inputs, self._targets = model, inputs, targets

    def lines(self) -> list[str]:
        model = self._model
        networks, rules, inputs = model.centres.shape
        lines = [
            f"{rules:,} Takagi-Sugeno rule{'s' * (rules > 1)} over {inputs:,} input{'s' * (inputs > 1)}"
            + f", in each of {networks} networks, one for each class" * (networks > 1)
            + "."
        ]
        if model.sets is not None:
            lines.append("Brackets give where a set's membership is above one half.")
        elif rules > 1:
            lines.append("Brackets give the usual values of the training rows on which a rule fires.")
        for network, rule in np.ndindex(networks, rules):
            if networks > 1 and rule == 0:
                lines += ["", f"Network for {self._output_names[network]}"]
            share = f"{model.shares[network, rule]:.1%} of the training rows"
            lines += ["", f"Rule {rule + 1} ({share})", f"  {self._sentence(network, rule)}"]
            if isinstance(model, RuleClassifier) and not model.network_per_class:
                lines += [
                    f"    {self._score(model, rule, label)}"
                    for label in _likeliest(model.class_shares[0, rule])
                ]
        return lines

    def table(self) -> pd.DataFrame:
        """All that inference needs, a row for each rule. Centres and widths are in the units of the terms."""
        model, scaler = self._model, self._model.encoding.scaler
        networks, rules, _ = model.centres.shape
        about = {
            "rule": np.tile(np.arange(rules) + 1, networks),
            "words": [self._sentence(*place) for place in np.ndindex(networks, rules)],
            "share": model.shares.ravel(),
            "weight": self._weights.ravel(),
        }
        outputs = self._output_names
        if networks > 1:
            about, outputs = {"network": np.repeat(outputs, rules), **about}, ["membership"]
        numbers = [scaler.undo(model.centres), scaler.scale / np.sqrt(model.precisions), self._coefficients]
        terms = self._terms(digits="")  # as many as reproduce the number
        names = [f"{kind} of {term}" for kind in ("centre", "width") for term in terms]
        names += [f"{output}: {term}" for output in outputs for term in [*terms, "intercept"]]
        values = np.hstack([array.reshape(networks * rules, -1) for array in numbers])
        return pd.concat([pd.DataFrame(about), pd.DataFrame(values, columns=names)], axis=1)

    def explanation(self, inputs: Floats, network: Ints | int = 0) -> dict[str, Ints | Floats | Texts]:
        """Columns that give each row's strongest rules, and the strongest in words."""
        rules, strengths = self._model.strongest_rules(inputs, _EXPLAINING_RULES, network)
        columns: dict[str, Ints | Floats | Texts] = {}
        for place in range(rules.shape[1]):
            columns[f"rule_{place + 1}"] = rules[:, place] + 1
            columns[f"strength_{place + 1}"] = strengths[:, place].round(4)
        used, of_row = np.unique(network * self._model.rules + rules[:, 0], return_inverse=True)
        sentences = [self._sentence(*divmod(int(rule), self._model.rules), brief=True) for rule in used]
        return columns | {"because": np.array(sentences, dtype=object)[of_row]}

    def set_word(self, network: int, rule: int, column: int) -> str:
        model = self._model
        if model.sets is None:
            return _SIZES[np.searchsorted(_SIZE_LIMITS, model.centres[network, rule, column])]
        count, rank = model.sets[column], self._set_ranks[network, rule, column]
        return _GRID_WORDS[count][rank] if count in _GRID_WORDS else f"level {rank + 1} of {count}"

    def _sentence(self, network: int, rule: int, brief: bool = False) -> str:
        return f"IF {self._premise(network, rule, brief)} THEN {self._conclusion(network, rule)}"

    def _premise(self, network: int, rule: int, brief: bool) -> str:
        selectivity = self.selectivity[network, rule]
        if not selectivity.any():
            return "the inputs are anything"
        named = np.flatnonzero(selectivity)
        if self._model.sets is None:
            named = np.argsort(-selectivity, kind="stable")[: min(len(named), _MOST_CONDITIONS)]
        conditions = []
        for column in named.tolist():
            low, high = self._model.spans[:, network, rule, column]
            span = _span(low, high, self._model.input_scaler.scale[column])
            word = self.set_word(network, rule, column)
            conditions.append(f"{self._inputs[column]} is {word}" + f" [{span}]" * (not brief))
        if weaker := np.count_nonzero(selectivity) - len(named):
            conditions.append(f"{weaker} weaker condition{'s' * int(weaker > 1)}")
        return " AND ".join(conditions)

    def _conclusion(self, network: int, rule: int) -> str:
        model = self._model
        if isinstance(model, RuleClassifier) and not model.network_per_class:
            shares = model.class_shares[network, rule]
            classes = (f"{model.classes[label]} ({shares[label]:.0%})" for label in _likeliest(shares))
            return f"{self._targets[0]} is {' or '.join(classes)}"
        outputs = self._output_names if len(model.centres) == 1 else ["membership"]
        return " AND ".join(
            f"{output} = {_equation(coefficients, self._short_terms)}"
            for output, coefficients in zip(outputs, self._coefficients[network, rule], strict=True)
        )

    def _score(self, model: RuleClassifier, rule: int, label: int) -> str:
        """A class's consequent, with the terms that move it most."""
        slopes = np.abs(model.consequents[0, rule, label, :-1])
        named = np.argsort(-slopes, kind="stable")[:_MOST_CONDITIONS]
        equation = _equation(
            self._coefficients[0, rule, label, [*named, -1]], [self._short_terms[column] for column in named]
        )
        return f"score of {model.classes[label]} = {equation}" + " + ..." * (len(slopes) > len(named))

    @property
    def _output_names(self) -> Sequence[str]:
        return self._model.classes if isinstance(self._model, RuleClassifier) else self._targets

    def _terms(self, digits: str) -> list[str]:
        encoding = self._model.encoding
        return [
            f"asinh(({name} {_signed(-origin, digits)}) / {knee:{digits}})" if knee else name
            for name, origin, knee in zip(self._inputs, encoding.origins, encoding.knees, strict=True)
        ]

    @cached_property
    def _short_terms(self) -> list[str]:
        return self._terms(".6g")

    @cached_property
    def _weights(self) -> Floats:
        log_weights = self._model.log_weights
        return np.asarray(np.exp(log_weights - log_weights.max(axis=1, keepdims=True)))

    @cached_property
    def _coefficients(self) -> Floats:
        """The consequents for terms and targets in original units."""
        model, scaler = self._model, self._model.encoding.scaler
        slopes = model.consequents[..., :-1] / scaler.scale
        intercepts = model.consequents[..., -1] - slopes @ scaler.offset
        if isinstance(model, RuleRegressor):
            slopes *= model.target_scaler.scale[:, None]
            intercepts = model.target_scaler.undo(intercepts)
        return np.concatenate([slopes, intercepts[..., None]], axis=3)

    @cached_property
    def selectivity(self) -> Floats:
        """How far a condition tells its rule from the average rule, and 0 where it cannot at all.

        It is the variance, over a standard normal input, of the gap between their log-memberships.
        """
        model = self._model
        slopes, bends = (
            array - np.einsum("nr,nrj->nj", model.shares, array)[:, None]
            for array in (model.precisions * model.centres, model.precisions)
        )
        choices = np.array(model.sets or model.rules)
        varies = (choices > 1) & (model.input_scaler.high > model.input_scaler.low)
        return np.asarray((slopes**2 + bends**2 / 2 + 1e-300) * varies)

    @cached_property
    def _set_ranks(self) -> Ints:
        """In a grid, the place of each rule's sets among their input's, whose order training can change."""
        grid = Grid(self._model.sets or ())
        centres = np.empty((len(self._model.centres), sum(grid.sets)))
        centres[:, grid.set_of_rule] = self._model.centres
        order = np.lexsort((centres, np.broadcast_to(grid.input_of_set, centres.shape)))
        return np.asarray(order.argsort(axis=1)[:, grid.set_of_rule] - grid.set_of_rule[0])


def _likeliest(shares: Floats) -> Ints:
    order = np.argsort(-shares, kind="stable")
    return order[shares[order] >= min(_LEAST_CLASS_SHARE, shares.max())]


def _span(low: float, high: float, deviation: float) -> str:
    """With the digits that tell values apart in a column of that standard deviation."""
    size = max(abs(low), abs(high), deviation)
    digits = max(3 + int(np.log10(size / deviation)), min(int(np.log10(size)) + 1, 10))
    return f"{low:.{digits}g} to {high:.{digits}g}"


def _signed(value: float, digits: str) -> str:
    return f"{'-' if value < 0 else '+'} {abs(value):{digits}}"


def _equation(coefficients: Floats, terms: Sequence[str]) -> str:
    products = (
        f" {_signed(slope, '.5g')} * {term}"
        for slope, term in zip(coefficients, terms, strict=False)
        if slope
    )
    return f"{coefficients[-1]:.5g}{''.join(products)}"
