"""A Mamdani or Sugeno system as a model of the fuzzy task."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from fnett.arrays import Bools, Floats
from fnett.errors import InputError
from fnett.families.expert.audit import audit, memberships
from fnett.families.expert.model import ExpertMap
from fnett.families.expert.rule_text import rule_text, term_text
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.extremes import least
from fnett.fuzzy.inference.engine import Engine
from fnett.fuzzy.inference.fis_writer import write_fis
from fnett.fuzzy.inference.system import System
from fnett.interfaces.model import Exhibit, Names

if TYPE_CHECKING:
    from fnett.interfaces.plots import Plot, Run

_STEPS_IN_A_SET = 3
"""The grid has this many steps across the narrowest set of an input, measured at half its height."""
_SHRINKS = 4
"""The search ends at a stride of about 1e-4 of a step, which is finer than a centroid is summed."""


class RuleBaseModel(ExpertMap):
    """Crisp inputs get the system's crisp answer, and fuzzy ones get the range of those answers."""

    kind: ClassVar[str] = "rule-base"

    system: System
    """Its inputs and outputs are the task's, in the task's order."""
    limits: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """The ranges that the spec declares. The task keeps answers inside them."""
    tuned: int = 0
    """How many numbers were fitted to rows."""

    @property
    def parameters(self) -> int:
        return self.tuned

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.system)

    @cached_property
    def _densities(self) -> Floats:
        """(inputs,): the grid's steps for each unit of an input, and 0 for one that has no effect."""
        system = self.system
        densities = np.zeros(len(system.inputs))
        for place in {clause.variable for rule in system.rules for clause in rule.premise.clauses()}:
            points, degrees = memberships(system.inputs[place])
            widths = (degrees > 0.5) @ np.gradient(points)
            densities[place] = _STEPS_IN_A_SET / widths[widths > 0].min(initial=np.ptp(points))
        for term in (term for output in system.outputs for term in output.terms if term.shape == "linear"):
            densities = np.where((densities == 0) & (np.array(term.parameters[:-1]) != 0), 1e-100, densities)
        return densities

    def values(self, inputs: Floats) -> Floats:
        return self._engine(inputs)

    def ends(self, inputs: FuzzyArray) -> tuple[Floats, Floats]:
        """A row has an answer if rules cover all of its core. Uncovered parts of its flanks do not count."""
        left, right = inputs.support
        fuzzy = ((left < right) & (self._densities > 0)).any(axis=1)
        lower = np.empty((len(inputs), len(self.system.outputs), inputs.cuts))
        lower[~fuzzy] = self._engine(left[~fuzzy])[..., None]
        upper = lower.copy()
        if fuzzy.any():
            lower[fuzzy], upper[fuzzy] = self._extended(inputs[fuzzy])
        return lower, upper

    def _extremes(self, low: Floats, high: Floats) -> tuple[Floats, Bools]:
        """(boxes, 2 outputs): the least of each output, then of its negative, and whether rules cover it."""

        def costs(points: Floats, _boxes: object) -> Floats:
            answers = self._engine(points)
            return np.hstack([answers, -answers])

        return least(costs, low, high, (high - low) * self._densities, _SHRINKS)

    def _extended(self, inputs: FuzzyArray) -> tuple[Floats, Floats]:
        # Words and intervals give the same box many times.
        ends = np.hstack([inputs.lower, inputs.upper]).mT * np.tile(self._densities > 0, 2)
        boxes, copies = np.unique(ends.reshape(-1, ends.shape[-1]), axis=0, return_inverse=True)
        low, high = np.hsplit(boxes, 2)
        found, covered = (
            part[copies.reshape(len(inputs), inputs.cuts)].mT for part in self._extremes(low, high)
        )
        nested = np.fmin.accumulate(found[..., ::-1], axis=-1)[..., ::-1]
        lower, negated = np.split(np.where(covered[..., -1:], nested, np.nan), 2, axis=1)
        return lower, -negated

    def show(self, names: Names) -> Exhibit:
        system = self.system
        methods = f"AND is {system.conjunction}, OR is {system.disjunction}"
        if not system.is_sugeno:
            methods += f", implication is {system.implication}, aggregation is {system.aggregation}"
        rules = [rule_text(system, rule) for rule in system.rules]
        lines = [
            f"A {'Sugeno' if system.is_sugeno else 'Mamdani'} rule base: {methods},"
            f" defuzzification is {system.defuzzification}.",
            *(f"{number}. {text}" for number, text in enumerate(rules, 1)),
            *audit(system).lines(),
            *["The sets were tuned to rows, and these are the tuned ones."] * bool(self.tuned),
        ]
        variables = (*system.inputs, *system.outputs)
        sets = [(x.name, term.name, term_text(system, term)) for x in variables for term in x.terms]
        numbered = [("", f"rule {number}", text) for number, text in enumerate(rules, 1)]
        columns = ["variable", "name", "meaning"]
        return Exhibit(
            lines, pd.DataFrame(numbered + sets, columns=columns), pd.DataFrame(sets, columns=columns)
        )

    def exported(self, form: str, names: Names) -> str:
        if form != "fis":
            return super().exported(form, names)
        low, high = np.transpose([x.range for x in self.system.inputs])[:, None] * (self._densities > 0)
        reached = self._extremes(low, high)[0].reshape(2, -1).T * [1, -1]
        for output, (lowest, highest) in zip(self.system.outputs, reached, strict=True):
            floor, ceiling = self.limits.get(output.name, (-np.inf, np.inf))
            if max(floor - lowest, highest - ceiling) > 1e-9 * (ceiling - floor):
                raise InputError(
                    f"the rules take {output.name!r} from {lowest:.4g} to {highest:.4g}, and a .fis file"
                    " cannot keep it inside its `range` as `predict` does: widen that range"
                )
        return write_fis(self.system)

    def c_core(self, names: Names) -> str:
        from fnett.families.expert.c_export import c_rule_base

        return c_rule_base(self.system, self.cuts, self._densities, _SHRINKS)

    def plots(self, names: Names, run: "Run") -> Iterator["Plot"]:
        from fnett.families.expert.plots import membership_functions

        yield from membership_functions(self.system)
        yield from super().plots(names, run)
