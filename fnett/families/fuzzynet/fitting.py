"""One fit of one network by `fuzzy-lm`, with the solver that its size calls for."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.scaling import Scaler
from fnett.data.splits import holdout
from fnett.families.fuzzynet.blend import Blend
from fnett.families.fuzzynet.direct import DirectProblem
from fnett.families.fuzzynet.evidence import Penalised, solve
from fnett.families.fuzzynet.forms import LINEAR, Form
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.problems import CutProblem, LeastSquares
from fnett.families.fuzzynet.selection import FOLDS
from fnett.interfaces.trainer import OnStep
from fnett.numerics import threads
from fnett.numerics.loop import minimise

_FIRST_RIDGE = 1e-4
"""Over the rows. It is weak, as a strong one flattens the units before the estimate can lower it."""
_FIRST_ORDER_RIDGE = 0.1
"""Over the rows. It only bounds the weights, as stopping early does the rest."""
_NEGLIGIBLE_LOSS = 1e-13  # further steps would fit the rounding of the normal equations
_SIGMOID_MARGIN = 0.05
"""Of the range, as a sigmoid reaches its ends only with infinite weights."""
_MOST_SAMPLED_ROWS = 2000  # enough to rank fits by their training error
_MOST_ANCHOR_ROWS = 10_000  # the readout corrects the linear map anyway, on all rows
_HELD_SHARE = 0.15
"""Of the rows, to say when a first-order solver stops."""
_PATIENCE = 30
"""First-order steps without progress. They are short, and held-out errors waver from one to the next."""

SECOND_ORDER = "levenberg-marquardt"


class Effort(NamedTuple):
    steps: int
    tolerance: float
    is_final: bool
    caution: float = 1.0
    """A factor on the estimate of the ridge."""


class Fitted(NamedTuple):
    network: FuzzyNetwork
    ridge: float
    reason: str
    solver: str


@dataclass
class Fitter:
    data: FuzzyData
    cuts: int
    ridge: float | None
    """None to estimate it."""
    blend: Blend
    epochs: int
    goal: float
    rng: np.random.Generator
    on_step: OnStep
    work: float = field(default=0.0, init=False)

    def continued(self, first: FuzzyNetwork) -> Fitted:
        """From given weights, which the ridge draws toward."""
        if self.epochs == 0:
            self.on_step(loss=self.mean_error(first), stage="fit")
            return Fitted(first, 0.0, "step limit", "none")
        return self.fit(first, self.data, self.final, anchored=True)

    @property
    def final(self) -> Effort:
        return Effort(self.epochs, 1e-3, is_final=True)

    @cached_property
    def _scalers(self) -> tuple[Scaler, Scaler]:
        return self.data.scalers()

    @cached_property
    def _sigmoid_scalers(self) -> tuple[Scaler, Scaler]:
        """Sigmoid outputs span the declared ranges, or else a little more than the rows do."""
        targets = self.data.scalers(declared=True)[1]
        undeclared = np.array([name not in self.data.ranges for name in self.data.target_names])
        margin = _SIGMOID_MARGIN * targets.scale * undeclared
        widened = {"offset": targets.offset - margin, "scale": targets.scale + 2 * margin}
        return self._scalers[0], targets.model_copy(update=widened)

    def errors(self, network: FuzzyNetwork, rows: FuzzyData) -> Floats:
        """Each row's `mse_alpha`."""
        misses = network.predict(rows.inputs(self.cuts)).outline - rows.targets(self.cuts).outline
        return np.asarray(np.mean((misses / self._scalers[1].scale[:, None]) ** 2, axis=(1, 2)))

    def mean_error(self, network: FuzzyNetwork, rows: FuzzyData | None = None) -> float:
        rows = self.data if rows is None else rows
        sample = np.arange(0, len(rows), 1 + len(rows) // _MOST_SAMPLED_ROWS)
        return float(self.errors(network, rows.take(sample)).mean())

    def fresh(self, form: Form, rows: FuzzyData, effort: Effort) -> Fitted:
        scalers = self._sigmoid_scalers if form.output == "sigmoid" else self._scalers
        return self.fit(form.random_network(scalers, self.cuts, self.rng), rows, effort, fresh=True)

    def each(self, jobs: Sequence[tuple[Form, FuzzyData]], effort: Effort) -> Iterator[Fitted]:
        """A `fresh` fit of each form to its rows, on the cores at hand. They share nothing that changes."""

        def apart(
            job: tuple[tuple[Form, FuzzyData], np.random.Generator],
        ) -> tuple[Fitted, float, list[dict[str, float | str]]]:
            steps: list[dict[str, float | str]] = []
            own = copy(self)
            own.rng, own.on_step, own.work = job[1], lambda **values: steps.append(values), 0.0
            return own.fresh(*job[0], effort), own.work, steps

        for fitted, work, steps in threads.each(apart, zip(jobs, self.rng.spawn(len(jobs)), strict=True)):
            self.work += work
            for step in steps:
                self.on_step(**step)
            yield fitted

    def fit(
        self,
        first: FuzzyNetwork,
        rows: FuzzyData,
        effort: Effort,
        *,
        fresh: bool = False,
        anchored: bool = False,
        ridge: float | None = None,
    ) -> Fitted:
        on_step = partial(self.on_step, stage="fit" if effort.is_final else "search")
        if Form.of(first) == LINEAR and not anchored:
            weights, ridge = self.blend.fit(rows, first)
            network = first.model_copy(update={"weights": weights.reshape(1, -1)})
            if effort.is_final:
                on_step(loss=self.mean_error(network))
            return Fitted(network, ridge, "solved", "least squares")

        def posed(part: FuzzyData) -> LeastSquares:
            if first.propagation == "direct":
                sample = part.take(np.arange(0, len(part), 1 + len(part) // _MOST_ANCHOR_ROWS))
                linear = None if anchored else replace(self.blend, ridge=None).fit(sample, first)[0]
                return DirectProblem(first, part, linear, rng=self.rng if fresh else None)
            return CutProblem(first, part, anchored=anchored, coarse=not effort.is_final)

        problem = posed(rows)
        problem.caution *= effort.caution
        if problem.is_large:
            return self._first_order(problem, posed, rows, effort, on_step)
        x, ridge, reason = solve(
            problem,
            (ridge or _FIRST_RIDGE / len(rows)) if self.ridge is None else self.ridge,
            adapt=self.ridge is None,
            steps=effort.steps,
            tolerance=effort.tolerance,
            goal=max(self.goal, _NEGLIGIBLE_LOSS),
            on_step=on_step,
        )
        self.work += problem.work
        return Fitted(problem.network(x, ridge), ridge, reason, SECOND_ORDER)

    def _first_order(
        self,
        problem: LeastSquares,
        posed: Callable[[FuzzyData], LeastSquares],
        rows: FuzzyData,
        effort: Effort,
        on_step: OnStep,
    ) -> Fitted:
        """The estimate of the ridge needs normal equations too, so held-out rows say when to stop instead."""
        judge = None
        ridge = _FIRST_ORDER_RIDGE / len(rows) if self.ridge is None else self.ridge
        if self.ridge is None and len(rows) >= FOLDS:
            kept, held = map(rows.take, holdout(len(rows), _HELD_SHARE, self.rng, groups=rows.groups))
            problem = posed(kept)

            def judge(x: Floats) -> float:
                return self.mean_error(problem.network(x, ridge), held)

        solver, points = Penalised(problem, ridge).first_order(problem.start)
        steps = effort.steps if effort.is_final else 3 * effort.steps
        found = minimise(
            points,
            steps=steps,
            goal=self.goal,
            patience=_PATIENCE,
            tolerance=effort.tolerance,
            judge=judge,
            on_step=on_step,
        )
        self.work += problem.work
        return Fitted(problem.network(found.x, ridge), ridge, found.reason, solver)
