"""The default trainer: a rule base whose size and penalty are chosen from the training rows."""

import importlib
import math
from functools import partial
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from fnett.data.rows import ClassData, EncodedRows, RegressionData
from fnett.data.scaling import Scaler
from fnett.errors import InputError
from fnett.families.sugeno import tuning
from fnett.families.sugeno.grid import MOST_COEFFICIENTS, MOST_RULES, RuleGrid, Sets, check_size
from fnett.families.sugeno.likelihoods import Categorical, Gaussian, Likelihood
from fnett.families.sugeno.model import RuleClassifier, RuleRegressor
from fnett.families.sugeno.trained import Trained
from fnett.interfaces.trainer import ClassWeighted, Fit, HeldOut, OnStep, Trainer
from fnett.options import Options

# Bounds on `rules: auto`: past them a search spends its time on sizes that the rows cannot support.
_MOST_AUTO_RULES = 128
_LEAST_ROWS_FOR_A_RULE = 4
_MOST_COEFFICIENTS_FOR_A_ROW = 30
_MOST_FIRST_RULES = 16


class _Sugeno(Options):
    name: ClassVar[str] = "sugeno"

    rules: Literal["auto", "grid"] | Annotated[int, Field(ge=1, le=MOST_RULES)] = "auto"
    """The most clustered rules, `auto` to choose their count, or `grid` for every pairing of sets."""
    sets: Sets | None = None
    """For a grid, the Gaussian sets of each input: one count, or a list. It is 3 if left out."""
    penalty: Literal["auto"] | Annotated[float, Field(ge=1e-6, le=1e6)] = "auto"
    """How hard the rules are drawn towards one flat model. About 1 is usual."""
    curves: Literal["auto"] | bool = "auto"
    """Whether rules may use curves of the inputs, such as logarithms. `auto` means yes, except on a grid."""

    @model_validator(mode="after")
    def _sets_need_a_grid(self) -> Self:
        if self.sets is not None and isinstance(self.rules, int):
            raise ValueError("`sets` makes a grid, so it cannot go with a count of `rules`")
        return self

    def _sizes(self, data: EncodedRows, outputs: int, least: int) -> list[int] | RuleGrid:
        rows, width = data.inputs.shape
        if self.rules == "grid" or self.sets is not None:
            return RuleGrid.checked(3 if self.sets is None else self.sets, data.features, outputs)
        if isinstance(self.rules, int):
            if self.rules > rows:
                raise InputError(f"`rules: {self.rules}` is more than the {rows:,} rows: use `rules: auto`")
            check_size(self.rules, width, outputs, "lower `rules`")
            return [self.rules]
        check_size(least, width, outputs, "use fewer inputs")
        coefficients = min(_MOST_COEFFICIENTS_FOR_A_ROW * rows, MOST_COEFFICIENTS)
        most = min(_MOST_AUTO_RULES, rows // _LEAST_ROWS_FOR_A_RULE, coefficients // (outputs * (width + 1)))
        return [least * 2**doublings for doublings in range(max(most // least, 1).bit_length())]

    def prepare(self) -> None:
        importlib.import_module("fnett.families.sugeno.distillation")

    def _train(
        self,
        data: EncodedRows,
        likelihood: Likelihood,
        sizes: list[int] | RuleGrid,
        rng: np.random.Generator,
        on_step: OnStep,
    ) -> tuple[Trained, dict[str, JsonValue], HeldOut]:
        """The rules, what was chosen for them, and the outputs for rows that the search held out."""
        from fnett.families.sugeno.distillation import Distillation
        from fnett.families.sugeno.search import SettingSearch
        from fnett.families.sugeno.validation import CrossValidation

        validation = CrossValidation(
            data.inputs, likelihood, data.groups, rng, partial(on_step, stage="search")
        )
        transform = not isinstance(sizes, RuleGrid) if self.curves == "auto" else self.curves
        search = SettingSearch(validation, transform)
        penalty = None if self.penalty == "auto" else self.penalty
        if stand_in := _stand_in(sizes, likelihood, *data.inputs.shape):
            # The teachers steady such a grid, so searching for its penalty gains nothing.
            best = search.best([stand_in], penalty or tuning.USUAL_PENALTY)
        else:
            best = search.best(sizes, penalty)
        teachers, knots = search.teachers(best), search.useful_knots(best)
        final = Distillation(
            data.inputs, likelihood, best, teachers, knots, rng, partial(on_step, stage="all rows")
        )
        if isinstance(sizes, RuleGrid):
            member = final.on_grid(sizes) if stand_in else final.continued()
        else:
            member = final.pruned(final.plainest(sizes) if self.rules == "auto" else final.continued())
        network, curves = member.network()
        sets = sizes.sets if isinstance(sizes, RuleGrid) else None
        trained = Trained(network, best.setting.coordinates.warp, sets, curves)
        held_out = HeldOut(np.concatenate(validation.held), best.outputs.T)
        return trained, self._chosen(trained, best.setting.penalty), held_out

    def _chosen(self, trained: Trained, penalty: float) -> dict[str, JsonValue]:
        chosen: dict[str, JsonValue] = {}
        if self.rules == "auto" and self.sets is None:
            chosen["rules"] = trained.networks.centres.shape[1]
        if self.penalty == "auto":
            chosen["penalty"] = penalty
        if bent := int(np.count_nonzero(trained.warp.knees)):
            chosen["inputs unskewed"] = bent
        if trained.curves:
            chosen["curves"] = len(trained.curves)
        return chosen


def _stand_in(sizes: list[int] | RuleGrid, likelihood: Likelihood, rows: int, inputs: int) -> int | None:
    """How many clustered rules should teach a classifier's grid that is far too fine for its rows."""
    supported = max(math.ceil(rows / (likelihood.outputs * (inputs + 1))), likelihood.outputs, 2)
    too_fine = (
        isinstance(sizes, RuleGrid)
        and likelihood.strata is not None
        and math.prod(sizes.sets) > 8 * supported
    )
    return supported if too_fine else None


class SugenoForClasses(ClassWeighted, _Sugeno, Trainer[ClassData]):
    """A few first-order rules that all classes share, sized by cross-validation, giving probabilities."""

    task = "classify"

    def check(self, data: ClassData) -> None:
        data.check(self.class_weight)
        self._sizes_for(data)

    def fit(self, data: ClassData, rng: np.random.Generator, on_step: OnStep) -> Fit[RuleClassifier]:
        likelihood = Categorical(data.labels.astype(np.int64), data.class_weights(self.class_weight))
        trained, chosen, _ = self._train(data, likelihood, self._sizes_for(data), rng, on_step)
        model = trained.classifier(data.inputs, data.classes)
        return Fit(model, "schedule ended", chosen, {"rules": model.rules})

    def _sizes_for(self, data: ClassData) -> list[int] | RuleGrid:
        """A rule for each class reads best, so the search starts there, or at two where rows are many."""
        classes = len(data.classes)
        for_each = 2 if len(data) > tuning.MANY_ROWS else 1
        return self._sizes(data, classes, least=min(for_each * classes, _MOST_FIRST_RULES))


class SugenoForValues(_Sugeno, Trainer[RegressionData]):
    """A few first-order rules, sized by cross-validation, with premises and consequents both learned."""

    task = "regress"

    def check(self, data: RegressionData) -> None:
        self._sizes_for(data)

    def fit(self, data: RegressionData, rng: np.random.Generator, on_step: OnStep) -> Fit[RuleRegressor]:
        scaler = Scaler.standard(data.targets)
        likelihood = Gaussian(scaler.apply(data.targets))
        trained, chosen, held = self._train(data, likelihood, self._sizes_for(data), rng, on_step)
        model = trained.regressor(data.inputs, scaler)
        held_out = HeldOut(held.rows, scaler.undo(held.predictions))
        return Fit(model, "schedule ended", chosen, {"rules": model.rules}, held_out=held_out)

    def _sizes_for(self, data: RegressionData) -> list[int] | RuleGrid:
        return self._sizes(data, data.targets.shape[1], least=1)
