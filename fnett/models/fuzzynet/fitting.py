"""The fits that `fuzzy-lm` makes: short trials of each form on some rows, then the winner on all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.datasets.scaling import Scaler
from fnett.datasets.splits import holdout
from fnett.models.contract import OnStep
from fnett.models.fuzzynet.data import FuzzyData
from fnett.models.fuzzynet.direct import DirectProblem, linear_map
from fnett.models.fuzzynet.evidence import Penalised, solve
from fnett.models.fuzzynet.forms import LINEAR, Form, fuzzy_variables, mean_network
from fnett.models.fuzzynet.network import Network
from fnett.models.fuzzynet.problems import CutProblem, Problem
from fnett.models.fuzzynet.selection import LEAST_ROWS, race, replaces, selection_splits
from fnett.optimize.loop import minimise

_FIRST_RIDGE = 1e-4
_FIRST_ORDER_RIDGE = 0.1
_NEGLIGIBLE_LOSS = 1e-13
_SIGMOID_MARGIN = 0.05
_MOST_JUDGING_ROWS = 2000
_HELD_SHARE = 0.15
_ROWS_PER_PARAMETER = 6
_COMMITTEE, _MOST_COMMITTEE_ROWS = 4, 5000
_NOISY_RIDGE = 1e-4
_SECOND_ORDER = "levenberg-marquardt"


class Effort(NamedTuple):
    steps: int
    tolerance: float
    is_final: bool


_TRIAL = Effort(30, 1e-2, is_final=False)
_MEMBER = Effort(50, 3e-3, is_final=False)


class Fitted(NamedTuple):
    network: Network
    ridge: float
    reason: str
    solver: str
    parameters: int = 0
    """How many the solver moved."""


@dataclass
class Fitter:
    data: FuzzyData
    cuts: int
    ridge: float | None
    """None to estimate it."""
    epochs: int
    goal: float
    rng: np.random.Generator
    on_step: OnStep
    work: float = field(default=0.0, init=False)

    def best_of(self, forms: Sequence[Form], *, may_average: bool) -> Fitted:
        if len(forms) == 1 or len(self.data) < LEAST_ROWS:
            return self._fresh(forms[0], self.data, self._final)
        trials = self._winning_trials(forms)
        warm = min(trials, key=lambda trial: self._mean_error(trial.network))
        form = Form.of(warm.network)
        if warm.solver != _SECOND_ORDER:  # rows that a trial has seen cannot say when to stop
            return self._fresh(form, self.data, self._final)
        fitted = self._fit(warm.network, self.data, self._final, ridge=warm.ridge)
        is_noisy = fitted.ridge * len(self.data) > _NOISY_RIDGE
        if may_average and is_noisy and form.hidden:
            return fitted._replace(network=self._committee(fitted.network))
        return fitted

    def _winning_trials(self, forms: Sequence[Form]) -> list[Fitted]:
        trials: dict[Form, list[Fitted]] = {form: [] for form in forms}

        def held_out_errors(form: Form, fitted: Ints, held: Ints) -> Floats:
            trials[form].append(self._fresh(form, self.data.take(fitted), _TRIAL))
            return self._errors(trials[form][-1].network, self.data.take(held))

        def is_simpler(form: Form) -> bool:
            """It has one weight for all of an input's ends, and yet fits about as well as the linear map."""
            if form.hidden or form.weights == "fuzzy" or not fuzzy_variables(self.data.inputs(2)):
                return False
            if len(self.data) < _ROWS_PER_PARAMETER * trials[form][0].parameters:
                return False
            own, linear = (
                sum(
                    self._mean_error(trial.network, self.data.take(rows))
                    for trial, (rows, _) in zip(trials[name], splits, strict=False)
                )
                for name in (form, LINEAR)
            )
            return own < 1.25 * linear

        splits = selection_splits(len(self.data), self.rng)
        errors = race(forms, splits, held_out_errors, protected=LINEAR)
        ranked = sorted(errors, key=lambda form: errors[form].mean())
        if LINEAR in errors:
            ranked = [f for f in ranked if f == LINEAR or replaces(errors[f], errors[LINEAR], is_simpler(f))]
        return trials[ranked[0]]

    def _committee(self, network: Network) -> Network:
        """On noisy rows, networks from other starts err in other ways, so their mean errs less."""
        if len(self.data) > _MOST_COMMITTEE_ROWS:
            return network
        others = [self._fresh(Form.of(network), self.data, _MEMBER).network for _ in range(_COMMITTEE - 1)]
        bound = 2 * self._mean_error(network)
        return mean_network([network, *(other for other in others if self._mean_error(other) < bound)])

    def continued(self, first: Network) -> Fitted:
        """From given weights, which the ridge draws toward."""
        if self.epochs == 0:
            self.on_step(loss=self._mean_error(first), stage="fit")
            return Fitted(first, 0.0, "step limit", "none")
        return self._fit(first, self.data, self._final, anchored=True)

    @property
    def _final(self) -> Effort:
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

    def _errors(self, network: Network, rows: FuzzyData) -> Floats:
        """Each row's `mse_alpha`."""
        misses = network.predict(rows.inputs(self.cuts)).outline - rows.targets(self.cuts).outline
        return np.asarray(np.mean((misses / self._scalers[1].scale[:, None]) ** 2, axis=(1, 2)))

    def _mean_error(self, network: Network, rows: FuzzyData | None = None) -> float:
        rows = self.data if rows is None else rows
        sample = np.arange(0, len(rows), 1 + len(rows) // _MOST_JUDGING_ROWS)
        return float(self._errors(network, rows.take(sample)).mean())

    def _fresh(self, form: Form, rows: FuzzyData, effort: Effort) -> Fitted:
        scalers = self._sigmoid_scalers if form.output == "sigmoid" else self._scalers
        return self._fit(form.random_network(scalers, self.cuts, self.rng), rows, effort, fresh=True)

    def _fit(
        self,
        first: Network,
        rows: FuzzyData,
        effort: Effort,
        *,
        fresh: bool = False,
        anchored: bool = False,
        ridge: float | None = None,
    ) -> Fitted:
        on_step = partial(self.on_step, stage="fit" if effort.is_final else "selection")
        if Form.of(first) == LINEAR and not anchored:
            weights, ridge = linear_map(rows, first, self.ridge)
            network = first.model_copy(update={"weights": weights.reshape(1, -1)})
            if effort.is_final:
                on_step(loss=self._mean_error(network))
            return Fitted(network, ridge, "solved", "least squares")

        def posed(part: FuzzyData) -> Problem:
            if first.propagation == "direct":
                return DirectProblem(first, part, anchored=anchored, rng=self.rng if fresh else None)
            return CutProblem(first, part, anchored=anchored, coarse=not effort.is_final)

        problem, goal = posed(rows), max(self.goal, _NEGLIGIBLE_LOSS)
        if not problem.is_large:
            x, ridge, reason = solve(
                problem,
                (ridge or _FIRST_RIDGE / len(rows)) if self.ridge is None else self.ridge,
                adapt=self.ridge is None,
                steps=effort.steps,
                tolerance=effort.tolerance,
                goal=goal,
                on_step=on_step,
            )
            self.work += problem.work
            return Fitted(problem.network(x, ridge), ridge, reason, _SECOND_ORDER, len(x))

        # The estimate of the ridge needs normal equations too, so held-out rows say when to stop instead.
        judge = None
        ridge = _FIRST_ORDER_RIDGE / len(rows) if self.ridge is None else self.ridge
        if self.ridge is None and len(rows) >= LEAST_ROWS:
            kept, held = map(rows.take, holdout(len(rows), _HELD_SHARE, self.rng))
            problem = posed(kept)

            def judge(x: Floats) -> float:
                return self._mean_error(problem.network(x, ridge), held)

        solver, points = Penalised(problem, ridge).first_order(problem.start)
        steps = effort.steps if effort.is_final else 3 * effort.steps
        found = minimise(
            points,
            steps=steps,
            goal=goal,
            patience=30,
            tolerance=effort.tolerance,
            judge=judge,
            on_step=on_step,
        )
        self.work += problem.work
        return Fitted(problem.network(found.x, ridge), ridge, found.reason, solver, len(found.x))
