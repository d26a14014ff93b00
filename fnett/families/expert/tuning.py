"""Fitting a rule base's sets to rows, so that its words keep their order and leave no new gaps."""

import re
from collections.abc import Iterator

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData
from fnett.errors import InputError, OptionError
from fnett.fuzzy.inference.engine import Engine
from fnett.fuzzy.inference.system import SUGENO_SHAPES, System, Variable
from fnett.interfaces.trainer import OnStep
from fnett.numerics.levenberg_marquardt import levenberg_marquardt
from fnett.numerics.loop import minimise

MOST_TUNED = 500
_MOST_ROWS = 5000
"""Ten rows for each of the most numbers. More cost time and change little."""
_NUDGE = 1e-4
"""Of a finite difference. A smaller one would measure the steps in which a centroid is summed."""
_TRUST = 0.1
"""How far the expert's numbers are expected to be off, as a share of the range."""
_ROUNDS = 3
"""The pull toward the expert's numbers is the noise over `_TRUST`. Each round measures the noise anew."""
_NUMERIC = re.compile(r"^(at (least|most) )?[-+]?[\d.]+$|[(\[*+/]")


class _Unknowns:
    """Changes to a variable's numbers, all 0 at the start.

    Corners inside the range cut it into stretches, and each stretch grows by the exponential of its change.
    So corners keep their order, and those that sets share stay shared. Widths and slopes grow in the same
    way. A Sugeno conclusion shifts by shares of the range.
    """

    def __init__(self, variable: Variable, system: System, span: float) -> None:
        self._variable, self._span = variable, span
        self._inputs = np.array([x.range for x in system.inputs])
        sets = [term for term in variable.terms if term.shape not in SUGENO_SHAPES]
        corners = np.clip([*variable.range, *(x for term in sets for x in term.places)], *variable.range)
        self._corners = np.unique(corners)
        self._stretches = len(self._corners) - 1 if len(self._corners) > 2 else 0
        own = (len(t.parameters) if t.shape in SUGENO_SHAPES else t.roles.count("s") for t in variable.terms)
        self.count = self._stretches + sum(own)
        self.free = self.count - bool(self._stretches)

    def applied(self, changes: Floats) -> Variable:
        (low, high), corners = self._variable.range, self._corners
        if self._stretches:
            # A change of _TRUST stretches by about half.
            ends = np.cumsum([0, *np.diff(corners) * np.exp(4 * changes[: self._stretches].clip(-2, 2))])
            corners = low + (high - low) * ends / ends[-1]
        rest = iter(changes[self._stretches :])

        def numbers(roles: str, values: tuple[float, ...]) -> Iterator[float]:
            for role, value in zip(roles, values, strict=True):
                if role == "s":
                    yield value * np.exp(4 * np.clip(next(rest), -2, 2))
                else:
                    yield np.interp(value, self._corners, corners) if low < value < high else value

        terms = []
        for term in self._variable.terms:
            if term.shape in SUGENO_SHAPES:
                shift = self._span * np.array([next(rest) for _ in term.parameters])
                if term.shape == "linear":  # a line turns about the middle of the inputs
                    shift[:-1] /= np.ptp(self._inputs, axis=1)
                    shift[-1] -= shift[:-1] @ self._inputs.mean(axis=1)
                values = list(term.parameters + shift)
            else:
                values = list(numbers(term.roles, term.parameters))
            # A term that is named by its numbers must not pass for them any more.
            name = f"{term.name} (tuned)" if _NUMERIC.search(term.name) else term.name
            terms.append(term.model_copy(update={"name": name, "parameters": tuple(map(float, values))}))
        return self._variable.model_copy(update={"terms": tuple(terms)})


def _unknowns(system: System, data: FuzzyData) -> list[_Unknowns]:
    spans = [*np.ones(len(system.inputs)), *data.scalers()[1].scale]
    return [_Unknowns(x, system, span) for x, span in zip(system.inputs + system.outputs, spans, strict=True)]


def check_tunable(system: System, data: FuzzyData) -> None:
    if not len(data):
        raise OptionError(("tune",), "tuning needs rows: give `data` a file or a generator")
    count = sum(own.count for own in _unknowns(system, data))
    if not 1 <= count <= MOST_TUNED:
        raise OptionError(("tune",), f"the sets have {count:,} numbers to tune, and 1 to {MOST_TUNED} can be")


def tuned(
    system: System, data: FuzzyData, rng: np.random.Generator, on_step: OnStep
) -> tuple[System, int, str]:
    """The system that fits the rows' values best, the count of numbers fitted, and why the fit stopped.

    It minimises the squared errors over their variance, plus the squared changes over `_TRUST` squared.
    """
    unknowns, spans = _unknowns(system, data), data.scalers()[1].scale
    rows = data.take(np.sort(rng.permutation(len(data))[:_MOST_ROWS]))
    inputs, targets = rows.inputs(2).value, rows.targets(2).value
    covered = ~np.isnan(Engine(system)(inputs))
    if not covered.any():
        raise InputError("the rules cover none of the rows, so there is nothing to tune to")
    limits = np.cumsum([own.count for own in unknowns])

    def applied(changes: Floats) -> System:
        variables = tuple(map(_Unknowns.applied, unknowns, np.split(changes, limits[:-1])))
        count = len(system.inputs)
        return system.model_copy(update={"inputs": variables[:count], "outputs": variables[count:]})

    def errors(changes: Floats) -> Floats:
        return np.asarray((Engine(applied(changes))(inputs) - targets) / spans)[covered]

    def loss(changes: Floats) -> float:
        return float(np.sum(errors(changes) ** 2))  # NaN, where a row loses its answer, rejects the step

    def normal_equations(changes: Floats) -> tuple[Floats, Floats]:
        base = errors(changes)
        slopes = np.nan_to_num([errors(changes + nudge) - base for nudge in _NUDGE * np.eye(len(changes))])
        return slopes @ slopes.T / _NUDGE**2, slopes @ base / _NUDGE

    changes, free = np.zeros(limits[-1]), sum(own.free for own in unknowns)
    variance = loss(changes) / covered.sum()
    for _ in range(_ROUNDS):
        points = levenberg_marquardt(loss, normal_equations, changes, ridge=variance / _TRUST**2)
        found = minimise(points, steps=20, patience=2, tolerance=1e-2, on_step=on_step)
        changes = found.x
        # With few rows for the numbers, a small error says little of the noise.
        variance = (
            min(variance, loss(changes) / max(covered.sum() - free, 1)) if covered.sum() > free else variance
        )
    return applied(changes), free, found.reason
