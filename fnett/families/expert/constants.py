"""Fitting a formula's constants, as fuzzy numbers of any shape, to the ends of the targets' cuts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData
from fnett.errors import InputError
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import Cell
from fnett.interfaces.trainer import OnStep
from fnett.numerics.levenberg_marquardt import levenberg_marquardt
from fnett.numerics.loop import Solution, minimise

Ends = Callable[[FuzzyArray, Floats, Floats], tuple[Floats, Floats]]
"""The formula: the inputs and the (constants, cuts) ends of all constants, to the ends of its answers."""

_STARTS = 12
"""The given values, then others of either sign and up to 100 times larger or smaller."""
_ROWS_FOR_A_START = 200
_NUDGE = 1e-7
"""Of a finite difference, as a share of the constant's size."""
_DIGITS = 10
_SAME_SHAPE = 1e-8
"""Cuts this near to a trapezoid or a bell, as a share of the constant's size, are written as one."""


@dataclass(frozen=True)
class _Misfit:
    """The errors of all ends, in units of the targets' ranges. An outline is (learned constants, 2 cuts)."""

    ends: Ends
    constants: FuzzyArray
    learned: Sequence[int]
    inputs: FuzzyArray
    targets: FuzzyArray
    spans: Floats

    def errors(self, outline: Floats) -> Floats:
        """(ends of all rows and targets, cuts)"""
        cuts, lower, upper = self.inputs.cuts, self.constants.lower.copy(), self.constants.upper.copy()
        lower[self.learned], upper[self.learned] = outline[:, :cuts], outline[:, : cuts - 1 : -1]
        found = np.array(self.ends(self.inputs, lower, upper)) - [self.targets.lower, self.targets.upper]
        return np.asarray(found / (self.spans[:, None] * np.sqrt(found.size))).reshape(-1, cuts)

    def loss(self, outline: Floats) -> float:
        with np.errstate(over="ignore"):
            return float(np.nan_to_num(np.sum(self.errors(outline) ** 2), nan=np.inf, posinf=np.inf))

    def normal_equations(self, outline: Floats) -> tuple[Floats, Floats]:
        """J'J and J'r for the flattened outline. Cuts do not interact, so one nudge serves them all."""
        cuts, errors = self.inputs.cuts, self.errors(outline)
        slopes, places = [], []
        for constant, size in enumerate(np.abs(outline).max(axis=1)):
            for ends, outward in ((np.arange(cuts), -1), (2 * cuts - 1 - np.arange(cuts), 1)):
                nudged, nudge = outline.copy(), outward * _NUDGE * (size or 1)
                nudged[constant, ends] += nudge
                slopes.append(np.nan_to_num((self.errors(nudged) - errors) / nudge))
                places.append(2 * cuts * constant + ends)
        curvature, gradient = np.zeros((outline.size, outline.size)), np.zeros(outline.size)
        for own, jacobian, error in zip(np.transpose(places), np.transpose(slopes), errors.T, strict=True):
            curvature[np.ix_(own, own)], gradient[own] = jacobian.T @ jacobian, error @ jacobian
        return curvature, gradient

    def minimised(self, start: Floats, on_step: OnStep, *, crisp: bool = False) -> Solution:
        """The unknowns are each constant's left end and the gaps to its further ends, which stay positive."""
        count, ends = start.shape
        sums = np.kron(np.eye(count), np.tri(ends, 1 if crisp else ends))
        # Each constant is measured by its effect, as their sizes may lie many powers of ten apart.
        effects = (
            self.normal_equations(start)[0].reshape(count, ends, count, ends).sum(axis=(1, 3)).diagonal()
        )
        units = np.repeat(np.where(effects > 0, effects, 1) ** -0.5, sums.shape[1] // count)
        basis = sums * units

        def outline(x: Floats) -> Floats:
            return np.sort((basis @ x).reshape(start.shape))

        def normal_equations(x: Floats) -> tuple[Floats, Floats]:
            curvature, gradient = self.normal_equations(outline(x))
            return basis.T @ curvature @ basis, gradient @ basis

        gaps = np.diff(start, prepend=0)[:, : 1 if crisp else ends]
        lower = np.where(np.arange(gaps.size) % gaps.shape[1], 0, -np.inf)
        points = levenberg_marquardt(
            lambda x: self.loss(outline(x)), normal_equations, gaps.ravel() / units, lower=lower
        )
        found = minimise(
            points, steps=30 if crisp else 200, goal=1e-26, patience=3, tolerance=1e-6, on_step=on_step
        )
        return replace(found, x=outline(found.x))


def learned_constants(
    ends: Ends,
    constants: Callable[[int], FuzzyArray],
    learned: Sequence[int],
    data: FuzzyData,
    cuts: int,
    rng: np.random.Generator,
    on_step: OnStep,
) -> tuple[list[Cell], str]:
    """The `learned` ones of the constants, and why the fit stopped. `constants` cuts their given values.

    Crisp constants are fitted first, from several starts. The best of them then widen, each cut on its own.
    """
    spans = data.scalers()[1].scale

    def misfit(rows: FuzzyData, cuts: int) -> _Misfit:
        return _Misfit(ends, constants(cuts), learned, rows.inputs(cuts), rows.targets(cuts), spans)

    rough = misfit(data.take(np.sort(rng.permutation(len(data))[:_ROWS_FOR_A_START])), 2)
    whole, given = misfit(data, cuts), constants(cuts)[learned]
    factors = rng.choice([-1, 1, 1], (_STARTS - 1, len(learned))) * 100 ** rng.uniform(
        -1, 1, (_STARTS - 1, len(learned))
    )
    starts = [given.outline]
    for values in (given.value, *(np.where(given.value == 0, 1, given.value) * factors)):
        if np.isfinite(rough.loss(start := values[:, None].repeat(4, axis=1))):
            starts.append(
                rough.minimised(start, lambda **_: None, crisp=True).x[:, :1].repeat(2 * cuts, axis=1)
            )
    losses = np.array([whole.loss(start) for start in starts])
    if not np.isfinite(losses).any():
        raise InputError(
            "the equations are undefined for some rows: give the constants other starting values"
        )
    # Of starts that end equally well, the first lies nearest to what the expert wrote.
    best = whole.minimised(starts[np.argmax(losses <= 1.001 * losses.min() + 1e-20)], on_step)
    return [_shortest(outline) for outline in best.x], best.reason


def _shortest(outline: Floats) -> Cell:
    cuts, slack = len(outline) // 2, _SAME_SHAPE * np.abs(outline).max()
    a, b, c, d = outline[[0, cuts - 1, cuts, -1]].tolist()
    for cell in (
        Cell((b,) * 4),
        Cell.interval(a, d),
        *(Cell(corners, bell) for bell in (False, True) for corners in ((a, b, b, d), (a, b, c, d))),
    ):
        if np.abs(cell.at(cuts).outline - outline).max() <= slack:
            return cell.rounded(_DIGITS)
    return Cell(tuple(outline.tolist())).rounded(_DIGITS)
