"""Rules as sentences and as a table, in the units of the user's columns."""

import numpy as np
import pandas as pd

from fnett.arrays import Ints
from fnett.families.sugeno.conditions import Conditions, digits_for
from fnett.families.sugeno.equations import Equations
from fnett.families.sugeno.model import RuleClassifier, RuleModel
from fnett.interfaces.model import Names

_MOST_TERMS = 6
_MOST_POINTS = 9
_MOST_CLASSES = 5
_LEAST_KNOWN_SHARE = 0.08  # shares that are weighted by strength are never zero
_CLEAR_SHARE = 0.9  # of a rule's rows, which one class must get for the rule to be called that class's


class Wording:
    """A model with the names of its columns. Rules are numbered from 1 in each network."""

    def __init__(self, model: RuleModel, names: Names) -> None:
        self._model, self._names = model, names
        self._conditions, self._equations = Conditions(model, names.features), Equations(model, names)
        self._scored = model if isinstance(model, RuleClassifier) and not model.network_per_class else None

    def lines(self) -> list[str]:
        model, outputs = self._model, self._equations.outputs
        networks, rules, _ = model.centres.shape
        lines = self._opening() + self._curves()
        for network, rule in np.ndindex(networks, rules):
            if networks > 1 and rule == 0:
                lines += ["", f"Network for {outputs[network]}"]
            share = _percent(model.shares.item(network, rule), 1)
            lines += [
                "",
                f"Rule {rule + 1} ({share} of the training rows)",
                f"  {self._sentence(network, rule)}",
            ]
            for label in _answers(self._scored, rule)[:_MOST_CLASSES] if self._scored else ():
                lines.append(
                    f"    score of {outputs[label]} = {self._equations.text(0, rule, label, _MOST_TERMS)}"
                )
        return lines

    def table(self) -> pd.DataFrame:
        """All that inference needs, a row for each rule. The first row also lists the curves' points."""
        model, equations = self._model, self._equations
        networks, rules, _ = model.centres.shape
        about = {
            "rule": np.tile(np.arange(rules) + 1, networks),
            "words": [self._sentence(*place) for place in np.ndindex(networks, rules)],
            "share": model.shares.ravel(),
            "weight": equations.weights.ravel(),
        }
        outputs, terms = equations.outputs, equations.terms()
        if networks > 1:
            about, outputs = {"network": np.repeat(outputs, rules), **about}, ["membership"]
        factors = equations.factors(terms, terms)
        names = [f"{kind} of {term}" for kind in ("centre", "width") for term in terms]
        names += [f"{output}: {factor}" for output in outputs for factor in [*factors, "intercept"]]
        numbers = [equations.centres, equations.widths, equations.coefficients]
        values = np.hstack([array.reshape(networks * rules, -1) for array in numbers])
        curves = {
            f"{kind} of {factors[curve.column]}": [" ".join(map(repr, points.tolist())), *[""] * (rules - 1)]
            for curve in equations.curves
            for kind, points in (("knots", curve.terms), ("values", curve.values))
        }
        return pd.concat(
            [pd.DataFrame(about), pd.DataFrame(values, columns=names), pd.DataFrame(curves)], axis=1
        )

    def _opening(self) -> list[str]:
        model = self._model
        networks, rules, _ = model.centres.shape
        inputs = len({feature.input for feature in self._names.features})
        lines = [
            f"{rules:,} Takagi-Sugeno rule{'s' * (rules > 1)} over {inputs:,} input{'s' * (inputs > 1)}"
            + f", in each of {networks} networks, one for each class" * (networks > 1)
            + "."
        ]
        if rules > 1:
            lines.append("The rules' equations are averaged, each weighted by how strongly its rule fires.")
        if model.sets is not None:
            lines.append("Brackets give where a set's membership is above one half.")
        elif rules > 1:
            which = "a rule fires" if model.middles is None else "a rule is the strongest"
            lines.append(f"Brackets give the usual values of the training rows on which {which}.")
        if self._scored and self._scored.shares_are_answers:
            lines.append(
                "The highest score wins. THEN gives the model's answers where its rule is the strongest."
            )
        return [*lines, "This text is shortened and rounded. `fnett show --format csv` has the exact model."]

    def _curves(self) -> list[str]:
        lines = []
        for curve in self._equations.curves:
            name, count = self._names.inputs[curve.column], min(len(curve.inputs), _MOST_POINTS)
            shown = np.linspace(0, len(curve.inputs) - 1, count).round().astype(int)
            digits = digits_for(np.abs(curve.inputs).max(), self._model.input_scaler.scale[curve.column])
            closer = digits_for(np.abs(curve.values).max(), self._model.encoding.scaler.scale[curve.column])
            points = (
                f"{curve.values[place]:.{closer}g} at {curve.inputs[place]:.{digits}g}" for place in shown
            )
            lines.append(f"curve({name}) is {', '.join(points)}")
        return ["", *lines] if lines else []

    def _sentence(self, network: int, rule: int) -> str:
        return f"IF {self._conditions.premise(network, rule)} THEN {self._conclusion(network, rule)}"

    def _conclusion(self, network: int, rule: int) -> str:
        if not (model := self._scored):
            outputs = self._equations.outputs if len(self._model.centres) == 1 else ["membership"]
            return " AND ".join(
                f"{name} = {self._equations.text(network, rule, output)}"
                for output, name in enumerate(outputs)
            )
        target, shares, answers = self._names.targets[0], model.class_shares[0, rule], _answers(model, rule)
        if not shares.any():
            return f"the scores decide {target}"
        named = [f"{model.classes[label]} ({_percent(shares[label])})" for label in answers[:_MOST_CLASSES]]
        if len(answers) > _MOST_CLASSES:
            named.append(f"another ({_percent(shares[answers[_MOST_CLASSES:]].sum())})")
        if shares.max() >= _CLEAR_SHARE:
            return f"{target} is {' or '.join(named)}"
        return f"the scores decide {target}: {', '.join(named)}"


def _answers(model: RuleClassifier, rule: int) -> Ints:
    """The classes that a rule names, commonest first. If it leads nowhere, all, as any score may matter."""
    shares = model.class_shares[0, rule]
    order = np.argsort(-shares, kind="stable")
    least = 0.0 if model.shares_are_answers else min(_LEAST_KNOWN_SHARE, shares.max() / 2)
    return order[shares[order] > least] if shares.any() else order


def _percent(share: float, decimals: int = 0) -> str:
    """Never rounded to none or all."""
    step = 10.0 ** -(2 + decimals)
    if 0 < share < step / 2:
        return f"under {step:.{decimals}%}"
    return f"{min(share, 1 - step) if share < 1 - 1e-9 else share:.{decimals}%}"
