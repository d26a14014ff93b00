"""The `formula` trainer and its model."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.spec import Names as NameList
from fnett.data.variables import quoted_cells
from fnett.errors import InputError, OptionError, suggest
from fnett.families.expert.constants import learned_constants
from fnett.families.expert.model import ExpertMap, spanning
from fnett.fuzzy import DEFAULT_CUTS, MOST_CUTS, FuzzyArray
from fnett.fuzzy.cells import Cell, parse_cell
from fnett.fuzzy.column import FuzzyColumn
from fnett.fuzzy.formula.graph import Graph
from fnett.fuzzy.formula.parser import Scope, parse_equations
from fnett.fuzzy.words import LinguisticVariable
from fnett.interfaces.model import Exhibit, Names
from fnett.interfaces.trainer import Fit, OnStep, Trainer

MOST_LEARNED = 50
MOST_LEARNED_ENDS = 2500


class FormulaModel(ExpertMap):
    kind: ClassVar[str] = "formula"

    inputs: tuple[str, ...]
    targets: tuple[str, ...]
    """The equation of each target."""
    equations: dict[str, str]
    constants: dict[str, str]
    """As cells."""
    learned: tuple[str, ...] = ()

    @cached_property
    def _graph(self) -> tuple[Graph, list[int]]:
        graph, nodes = parse_equations(self.equations, [*self.inputs, *self.constants])
        return graph, [nodes[name] for name in self.targets]

    @property
    def parameters(self) -> int:
        return sum(len(set(parse_cell(self.constants[name]).points)) for name in self.learned)

    def constant_cuts(self, cuts: int) -> FuzzyArray:
        """(constants,)"""
        return FuzzyColumn.of_cells(list(map(parse_cell, self.constants.values()))).at(cuts)

    def ends(self, inputs: FuzzyArray) -> tuple[Floats, Floats]:
        constants = self.constant_cuts(inputs.cuts)
        return self.ends_with(inputs, constants.lower, constants.upper)

    def ends_with(self, inputs: FuzzyArray, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """`ends` for other (constants, cuts) ends of the constants."""
        graph, targets = self._graph
        low, high = (
            np.hstack([ends, np.broadcast_to(constants, (len(inputs), *constants.shape))])
            for ends, constants in ((inputs.lower, lower), (inputs.upper, upper))
        )
        return graph.cuts(targets, low, high)

    def show(self, names: Names) -> Exhibit:
        rows = [(name, "equation", " ".join(text.split())) for name, text in self.equations.items()]
        rows += [
            (name, "learned" if name in self.learned else "given", x) for name, x in self.constants.items()
        ]
        lines = [f"{name} = {text}" + "  (learned)" * (role == "learned") for name, role, text in rows]
        return Exhibit(lines, pd.DataFrame(rows, columns=["name", "role", "value"]))


class Formula(Trainer[FuzzyData]):
    """An expert's equations over fuzzy variables. It needs no rows, and can learn constants from them."""

    name: ClassVar[str] = "formula"
    task: ClassVar[str] = "fuzzy"
    needs_rows: ClassVar[bool] = False

    equations: dict[str, str] = Field(default_factory=dict)
    """An expression for each target, and for any step on the way, as in {impact: "min(k * leak, 10)"}."""
    constants: Annotated[dict[str, str], BeforeValidator(quoted_cells)] = Field(default_factory=dict)
    """Numbers or fuzzy numbers by name, as in {k: "tri(0.9, 1, 1.2)"}."""
    learn: NameList = Field((), max_length=MOST_LEARNED)
    """The constants to fit to the rows, as fuzzy numbers. Each starts from its value, or else from 1."""
    cuts: int = Field(DEFAULT_CUTS, ge=2, le=MOST_CUTS)
    """How many alpha-cuts an answer has."""

    def check(self, data: FuzzyData) -> None:
        graph, targets = self._model(data)._graph
        if self.learn and not len(data):
            raise OptionError(("learn",), "learning needs rows: give `data` a file or a generator")
        if 2 * self.cuts * len(self.learn) > MOST_LEARNED_ENDS:
            raise OptionError(("cuts",), f"at most {MOST_LEARNED_ENDS:,} ends can be learned: use fewer cuts")
        used = graph.paths(targets)
        for place, name in enumerate(self._constants(data.words), len(data.input_names)):
            if name in self.learn and place not in used:
                raise OptionError(("learn",), f"no target depends on {name!r}")

    def fit(self, data: FuzzyData, rng: np.random.Generator, on_step: OnStep) -> Fit[FormulaModel]:
        model = self._model(data)
        if not self.learn:
            return Fit(model, "as written")
        places = [list(model.constants).index(name) for name in model.learned]
        cells, reason = learned_constants(
            model.ends_with, model.constant_cuts, places, data, self.cuts, rng, on_step
        )
        learned = dict(zip(model.learned, map(str, cells), strict=True))
        return Fit(model.model_copy(update={"constants": model.constants | learned}), reason, learned)

    def _constants(self, words: Mapping[str, LinguisticVariable]) -> dict[str, Cell]:
        cells = {}
        for name, text in (self.constants | {n: "1" for n in self.learn if n not in self.constants}).items():
            try:
                cells[name] = words.get(name, LinguisticVariable()).read(text)
            except InputError as error:
                raise OptionError(("constants", name), str(error)) from None
        return cells

    def _model(self, data: FuzzyData) -> FormulaModel:
        constants = self._constants(data.words)
        for name in constants.keys() & {*data.input_names, *data.target_names}:
            place = ("constants", name) if name in self.constants else ("learn",)
            raise OptionError(place, f"{name!r} is an input or a target, so it cannot be a constant")
        parse_equations(self.equations, [*data.input_names, *constants])
        inputs, targets = data.scalers()
        model = FormulaModel(
            cuts=self.cuts,
            input_scaler=inputs,
            target_scaler=targets,
            inputs=data.input_names,
            targets=tuple(map(self._equation_of, data.target_names)),
            equations=self.equations,
            constants={name: str(cell) for name, cell in constants.items()},
            learned=tuple(dict.fromkeys(self.learn)),
        )
        return model if len(data) else _over_declared_ranges(model, data)

    def _equation_of(self, target: str) -> str:
        if (name := Scope(list(self.equations)).find(target)) is None:
            hint = suggest(target, self.equations) if self.equations else f"as in {{{target}: 2 * x}}"
            raise OptionError(("equations",), f"the target {target!r} needs an equation; {hint}")
        return name


def _over_declared_ranges(model: FormulaModel, data: FuzzyData) -> FormulaModel:
    """With no rows, a target that declares no range spans what the inputs' ranges give it."""

    def declared(names: Sequence[str]) -> Floats:
        return np.array([data.ranges.get(name, (np.nan, np.nan)) for name in names])

    inputs, targets = declared(data.input_names), declared(data.target_names)
    box = np.where(np.isnan(inputs), [0.5, 1.5], inputs)
    reached = np.stack(model.ends(FuzzyArray.interval(box[:, 0], box[:, 1], 2)[None]), axis=-1)[0, :, 0]
    reached[np.isnan(reached).any(axis=1)] = 0, 1
    targets = np.where(np.isnan(targets), reached, targets)
    return model.model_copy(update={"input_scaler": spanning(inputs), "target_scaler": spanning(targets)})
