"""A model's numbers in the units of the user's columns, and the names of the terms that they multiply.

An input's term is the input itself, or its asinh where the warp bends it. Premises are Gaussian in the terms.
Consequents are linear in them, or in their curves.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats
from fnett.families.sugeno.model import RuleClassifier, RuleModel, RuleRegressor
from fnett.interfaces.model import Names


class CurvePoints(NamedTuple):
    column: int
    inputs: Floats
    terms: Floats
    values: Floats


class Equations:
    def __init__(self, model: RuleModel, names: Names) -> None:
        self._model, self._inputs = model, names.inputs
        self.outputs: Sequence[str] = model.classes if isinstance(model, RuleClassifier) else names.targets
        scaler = model.encoding.scaler
        self.centres, self.widths = scaler.undo(model.centres), scaler.scale / np.sqrt(model.precisions)
        self.weights = np.exp(model.log_weights - model.log_weights.max(axis=1, keepdims=True))

    @cached_property
    def coefficients(self) -> Floats:
        """(networks, rules, outputs, inputs + 1), with the intercept last."""
        model, scaler = self._model, self._model.encoding.scaler
        slopes = model.consequents[..., :-1] / scaler.scale * (scaler.low < scaler.high)
        intercepts = model.consequents[..., -1] - slopes @ scaler.offset
        if isinstance(model, RuleRegressor):
            slopes *= model.target_scaler.scale[:, None]
            intercepts = model.target_scaler.undo(intercepts)
        return np.concatenate([slopes, intercepts[..., None]], axis=3)

    @cached_property
    def curves(self) -> list[CurvePoints]:
        warp, points = self._model.encoding, []
        for curve in self._model.curves:
            scale, offset = warp.scaler.scale[curve.column], warp.scaler.offset[curve.column]
            inputs = warp.undo(np.outer(curve.knots, np.ones_like(warp.knees)))[:, curve.column]
            inputs[np.abs(inputs) < 1e-6 * np.ptp(inputs)] = 0  # the knots were placed in single precision
            terms = offset + scale * curve.knots
            points.append(CurvePoints(curve.column, inputs, terms, terms + scale * curve.heights))
        return points

    def terms(self, digits: str = "") -> list[str]:
        """By default with as many digits as reproduce each number."""
        warp = self._model.encoding
        return [
            f"asinh(({name} {_signed(-origin, digits)}) / {knee:{digits}})" if knee else name
            for name, origin, knee in zip(self._inputs, warp.origins, warp.knees, strict=True)
        ]

    def factors(self, plain: Sequence[str], arguments: Sequence[str]) -> list[str]:
        """What the slopes multiply: each `plain` name, or else the curve of that input's argument."""
        curved = {curve.column for curve in self._model.curves}
        return [
            f"curve({arguments[column]})" if column in curved else name for column, name in enumerate(plain)
        ]

    def text(self, network: int, rule: int, output: int, most: int | None = None) -> str:
        """A consequent to five digits. Past `most` terms, only those that move it most, and then dots."""
        coefficients = self.coefficients[network, rule, output]
        named = np.flatnonzero(coefficients[:-1])
        if most is not None:
            named = named[
                np.argsort(-np.abs(self._model.consequents[network, rule, output, named]), kind="stable")
            ]
        products = (
            f" {_signed(coefficients[column], '.5g')} * {self._short[column]}" for column in named[:most]
        )
        return f"{coefficients[-1]:.5g}{''.join(products)}" + " + ..." * (len(named[:most]) < len(named))

    @cached_property
    def _short(self) -> list[str]:
        return self.factors(self.terms(".6g"), self._inputs)


def _signed(value: float, digits: str) -> str:
    return f"{'-' if value < 0 else '+'} {abs(value):{digits}}"
