"""The default trainer: a rule base whose size and penalty are chosen from the training rows."""

import math
from functools import partial
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from fnett.arrays import Floats
from fnett.data.rows import ClassData, RegressionData
from fnett.data.scaling import Scaler
from fnett.errors import InputError
from fnett.families.sugeno.final import Final
from fnett.families.sugeno.goals import ClassGoal, Goal, ValueGoal
from fnett.families.sugeno.grid import MOST_COEFFICIENTS, MOST_RULES, Grid, Sets, check_size
from fnett.families.sugeno.learner import MANY_ROWS, Learner
from fnett.families.sugeno.model import RuleClassifier, RuleRegressor
from fnett.families.sugeno.search import USUAL_PENALTY, Search
from fnett.families.sugeno.trained import Trained
from fnett.interfaces.trainer import Fit, OnStep, Trainer
from fnett.options import Options

_MOST_AUTO_RULES = 128
_LEAST_ROWS_FOR_A_RULE = 4
_MOST_COEFFICIENTS_FOR_A_ROW = 30
_MOST_FIRST_RULES = 16


class _Sugeno(Options):
    name: ClassVar[str] = "sugeno"

    rules: Literal["auto", "grid"] | Annotated[int, Field(ge=1, le=MOST_RULES)] = "auto"
    """A count of clustered rules, `auto` to choose that count, or `grid` for every pairing of sets."""
    sets: Sets | None = None
    """For a grid, the Gaussian sets of each input: one count, or a list. It is 3 if left out."""
    penalty: Literal["auto"] | Annotated[float, Field(ge=1e-6, le=1e6)] = "auto"
    """How hard the rules are drawn towards one flat model. About 1 is usual."""

    @model_validator(mode="after")
    def _sets_need_a_grid(self) -> Self:
        if self.sets is not None and isinstance(self.rules, int):
            raise ValueError("`sets` makes a grid, so it cannot go with a count of `rules`")
        return self

    def _sizes(self, inputs: Floats, outputs: int, least: int) -> list[int] | Grid:
        rows, width = inputs.shape
        if self.rules == "grid" or self.sets is not None:
            return Grid.checked(3 if self.sets is None else self.sets, width, outputs)
        if isinstance(self.rules, int):
            if self.rules > rows:
                raise InputError(f"`rules: {self.rules}` is more than the {rows:,} rows: use `rules: auto`")
            check_size(self.rules, width, outputs, "lower `rules`")
            return [self.rules]
        check_size(least, width, outputs, "use fewer inputs")
        coefficients = min(_MOST_COEFFICIENTS_FOR_A_ROW * rows, MOST_COEFFICIENTS)
        most = min(_MOST_AUTO_RULES, rows // _LEAST_ROWS_FOR_A_RULE, coefficients // (outputs * (width + 1)))
        return [least * 2**doublings for doublings in range(max(most // least, 1).bit_length())]

    def _train(
        self, inputs: Floats, goal: Goal, sizes: list[int] | Grid, rng: np.random.Generator, on_step: OnStep
    ) -> tuple[Trained, dict[str, JsonValue]]:
        search = Search(Learner(inputs, goal, rng, partial(on_step, stage="search")))
        penalty = None if self.penalty == "auto" else self.penalty
        if stand_in := _stand_in(sizes, goal, *inputs.shape):
            # The teachers steady such a grid, so searching for its penalty gains nothing.
            best = search.best([stand_in], penalty or USUAL_PENALTY)
        else:
            best = search.best(sizes, penalty)
        final = Final(inputs, goal, best, search.teachers(best), rng, partial(on_step, stage="all rows"))
        if isinstance(sizes, Grid):
            networks = final.on_grid(sizes) if stand_in else final.continued()
        else:
            networks = final.plainest(sizes if self.rules == "auto" else [])
        chosen: dict[str, JsonValue] = {}
        if self.rules == "auto" and self.sets is None:
            chosen["rules"] = networks.centres.shape[1]
        if self.penalty == "auto":
            chosen["penalty"] = best.setting.penalty
        if bent := int(np.count_nonzero(best.setting.encoding.knees)):
            chosen["inputs unskewed"] = bent
        sets = sizes.sets if isinstance(sizes, Grid) else None
        return Trained(networks, best.setting.encoding, sets), chosen


def _stand_in(sizes: list[int] | Grid, goal: Goal, rows: int, inputs: int) -> int | None:
    """How many clustered rules should teach a classifier's grid that is far too fine for its rows."""
    supported = max(math.ceil(rows / (goal.outputs * (inputs + 1))), goal.outputs, 2)
    too_fine = isinstance(sizes, Grid) and goal.strata is not None and math.prod(sizes.sets) > 8 * supported
    return supported if too_fine else None


class SugenoForClasses(_Sugeno, Trainer[ClassData]):
    """A few first-order rules that all classes share, sized by cross-validation, giving probabilities."""

    task = "classify"

    def check(self, data: ClassData) -> None:
        data.check()
        self._sizes_for(data)

    def fit(self, data: ClassData, rng: np.random.Generator, on_step: OnStep) -> Fit[RuleClassifier]:
        goal = ClassGoal(data.labels, len(data.classes))
        trained, chosen = self._train(data.inputs, goal, self._sizes_for(data), rng, on_step)
        model = trained.classifier(data.inputs, data.labels, data.classes)
        return Fit(model, "schedule ended", chosen, {"rules": model.rules})

    def _sizes_for(self, data: ClassData) -> list[int] | Grid:
        """A rule for each class reads best, so the search starts there, or at two where rows are many."""
        classes = len(data.classes)
        for_each = 2 if len(data) > MANY_ROWS else 1
        return self._sizes(data.inputs, classes, least=min(for_each * classes, _MOST_FIRST_RULES))


class SugenoForValues(_Sugeno, Trainer[RegressionData]):
    """A few first-order rules, sized by cross-validation, with premises and consequents both learned."""

    task = "regress"

    def check(self, data: RegressionData) -> None:
        self._sizes_for(data)

    def fit(self, data: RegressionData, rng: np.random.Generator, on_step: OnStep) -> Fit[RuleRegressor]:
        scaler = Scaler.standard(data.targets)
        goal = ValueGoal(scaler.apply(data.targets))
        trained, chosen = self._train(data.inputs, goal, self._sizes_for(data), rng, on_step)
        model = trained.regressor(data.inputs, scaler)
        return Fit(model, "schedule ended", chosen, {"rules": model.rules})

    def _sizes_for(self, data: RegressionData) -> list[int] | Grid:
        return self._sizes(data.inputs, data.targets.shape[1], least=1)
