"""Solving a least-squares problem while its ridge is estimated from the same rows (MacKay 1992).

With normal noise and a normal prior on the weights, the ridge is the noise's variance over the prior's, for
each of n observations. With E the mean squared error, P the diagonal of penalties and w the weights' distance
from their anchor, the marginal likelihood is greatest where

    gamma = count of weights - trace(ridge P (J'J + ridge P)^-1)
    ridge = E / (n - gamma) x gamma / (w' P w)

J'J (weights, weights) is that of the mean, and gamma counts the weights that the rows determine. Both sides
depend on the ridge, so it is revised between rounds of steps.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats
from fnett.families.fuzzynet.problems import LeastSquares
from fnett.numerics.lbfgs import lbfgs
from fnett.numerics.levenberg_marquardt import levenberg_marquardt
from fnett.numerics.loop import Point, minimise
from fnett.numerics.rprop import rprop

_RIDGES = (1e-14, 1e3)
"""From the level of rounding to one that leaves no weight."""
_MOST_RIDGE_RISE = 30.0
"""In one revision. Early errors are lack of fit and not noise, and would flatten the network for good."""
_LEAST_SPARE_SHARE = 0.1
"""The least n - gamma, as a share of n, so that the noise has an estimate when the weights could fit all."""
_FIRST_ROUND = 4
"""Steps before the first revision. Each round is half as long again, as the estimate settles."""
_SETTLED = 1.25  # a smaller factor on the ridge changes no error that shows
_DAMPING = 1e-3  # the usual first damping of Levenberg-Marquardt, here for a loss of 1


class Solved(NamedTuple):
    x: Floats
    ridge: float
    reason: str


class Penalised:
    """A problem's loss and derivatives at one ridge."""

    def __init__(self, problem: LeastSquares, ridge: float) -> None:
        self.problem, self.ridge = problem, ridge

    def size(self, x: Floats) -> float:
        return float(self.problem.penalty @ (x - self.problem.anchor) ** 2)

    def loss(self, x: Floats) -> float:
        return self.problem.error(x, self.ridge) + self.ridge * self.size(x)

    def _pull(self, x: Floats) -> Floats:
        return self.ridge * self.problem.penalty * (x - self.problem.anchor)

    def _loss_and_gradient(self, x: Floats) -> tuple[float, Floats]:
        error, slope = self.problem.slope(x, self.ridge)
        return error + self.ridge * self.size(x), 2 * (slope + self._pull(x))

    def _normal_equations(self, x: Floats) -> tuple[Floats, Floats]:
        curvature, slope = self.problem.normal_equations(x, self.ridge)
        curvature.flat[:: len(x) + 1] += self.ridge * self.problem.penalty
        return curvature, slope + self._pull(x)

    def second_order(self, x: Floats) -> Iterator[Point]:
        # Damping in proportion to the loss (Yamashita and Fukushima 2001) carries over from round to round.
        damping = max(_DAMPING * min(self.loss(x), 0.1), 1e-14)
        problem = self.problem
        return levenberg_marquardt(
            self.loss, self._normal_equations, x, damping=damping, lower=problem.lower, kinks=problem.kinks
        )

    def first_order(self, x: Floats) -> tuple[str, Iterator[Point]]:
        """The solver's name and its steps. It is Rprop where bounds or kinks would stop a line search."""
        if self.problem.lower is None and self.problem.kinks is None:
            return "l-bfgs", lbfgs(self._loss_and_gradient, x)
        return "rprop", rprop(
            self._loss_and_gradient, x, lower=-np.inf if self.problem.lower is None else self.problem.lower
        )

    def likeliest_ridge(self, x: Floats) -> float:
        """The update above, times the problem's `caution`. `freedom` is gamma."""
        from scipy.linalg.lapack import dpotrf, dtrtri

        problem, readout = self.problem, self.problem.readout(x, self.ridge)
        freedom = readout.freedom
        free = np.arange(len(x)) if problem.lower is None else np.flatnonzero(x > problem.lower)
        if free.size:
            curvature = problem.normal_equations(x, self.ridge)[0][np.ix_(free, free)]
            prior = self.ridge * problem.penalty[free] + 1e-13 * (curvature.diagonal().max() or 1.0)
            factor, failed = dpotrf(curvature + np.diag(prior), lower=True, clean=True)
            if failed:
                return self.ridge
            inverse = dtrtri(factor, lower=True)[0]
            freedom += len(free) - float(np.einsum("ij,ij->j", inverse, inverse) @ prior)
        spare = max(problem.observations - freedom, _LEAST_SPARE_SHARE * problem.observations)
        noise = (problem.error(x, self.ridge) - self.ridge * readout.size) / spare
        estimate = problem.caution * noise * freedom / max(self.size(x) + readout.size, 1e-100)
        return float(np.clip(min(estimate, _MOST_RIDGE_RISE * self.ridge), *_RIDGES))


def solve(
    problem: LeastSquares,
    ridge: float,
    *,
    adapt: bool,
    steps: int,
    tolerance: float,
    goal: float,
    on_step: Callable[..., None] | None,
) -> Solved:
    """Levenberg-Marquardt. To `adapt`, it runs in ever longer rounds, with the ridge revised between them."""
    x, length = problem.start, _FIRST_ROUND if adapt else steps
    while True:
        penalised, allowed = Penalised(problem, ridge), min(length, steps)
        points = penalised.second_order(x) if x.size else iter([Point(x, penalised.loss(x))])
        found = minimise(
            points, steps=allowed, goal=goal, patience=_FIRST_ROUND, tolerance=tolerance, on_step=on_step
        )
        x, steps, length = found.x, steps - max(found.steps, 1), length + length // 2
        if adapt and steps > 0 and found.loss > goal:
            revised = penalised.likeliest_ridge(x)
            if found.reason == "step limit" or not 1 / _SETTLED < revised / ridge < _SETTLED:
                ridge = revised
                continue
        return Solved(x, ridge, found.reason)
