"""What an inversion found, as text that `predict` reads back."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fnett.arrays import Floats
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import cell_texts
from fnett.fuzzy.column import outlines_of
from fnett.fuzzy.words import LinguisticVariable
from fnett.inversion.problem import InverseProblem
from fnett.tasks.fuzzy import SCORED_CUTS

_ERROR_PLACES = 5


@dataclass(frozen=True)
class Solution:
    inputs: Mapping[str, str]
    """Each input as a cell that `predict` accepts."""
    outputs: Mapping[str, str]
    """The corners of what the model gives for those cells."""
    words: Mapping[str, str]
    """The inputs and outputs that have labels, in words. An input that is a label is just that label."""
    error: float
    """The largest miss, as a share of the target's range in training."""
    changed: Mapping[str, str]
    """Near a case: what the inputs that differ from it were."""
    change: float | None
    """Near a case: the sum over the inputs of how far each moved, as a share of its range."""


@dataclass(frozen=True)
class Inversion:
    reached: bool
    solutions: tuple[Solution, ...]
    """Distinct, and best first. Where the target is out of reach, only the closest."""

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` writes. `changed` and `change` stand only in answers near a case."""
        solutions = [asdict(solution) for solution in self.solutions]
        for solution in solutions:
            if solution["change"] is None:
                del solution["change"], solution["changed"]
        return {"reached": self.reached, "solutions": solutions}

    def to_frame(self) -> pd.DataFrame:
        """One row a solution, with the inputs under their own names, so that `predict` can read it."""
        rows = []
        for solution in self.solutions:
            row: dict[str, Any] = dict(solution.inputs)
            more: dict[str, Any] = {**solution.outputs, "error": solution.error, "change": solution.change}
            for name, value in [
                *more.items(),
                *((f"{name}_words", text) for name, text in solution.words.items()),
            ]:
                while name in row:
                    name = f"{name}_"
                row |= {} if value is None else {name: value}
            rows.append(row)
        return pd.DataFrame(rows)


@dataclass(frozen=True, order=True)
class Answer:
    """Inputs as they will be printed, judged on what that text reads back as. The better answer is less."""

    missed: int
    """0 if it reaches the targets, 1 if not, and 2 if the inputs themselves are no fit answer."""
    error: float
    change: float
    texts: Sequence[str] = field(compare=False)
    outline: Floats = field(compare=False)
    """(inputs, 2 cuts)"""
    outputs: FuzzyArray = field(compare=False)

    @classmethod
    def of(cls, problem: InverseProblem, texts: Sequence[str]) -> "Answer":
        cells = [x.words.read(text) for x, text in zip(problem.inputs, texts, strict=True)]
        outline = outlines_of(cells, problem.cuts)
        outcome = problem.outcome(outline[None])
        unanswered = outcome.faults[0, -1]
        error = round(float(outcome.misses.max(initial=max(unanswered, 0))), _ERROR_PLACES) + 0.0
        missed = 2 if outcome.is_faulty[0] else int(not problem.reached(outcome)[0])
        return cls(missed, error, problem.change(outline), texts, outline, outcome.outputs[0])

    def solution(self, problem: InverseProblem) -> Solution:
        targets = {name: problem.task.words(name) for name in problem.task.targets}
        inputs = {x.name: text for x, text in zip(problem.inputs, self.texts, strict=True)}
        numbers = FuzzyArray.from_outline(np.vstack([self.outline, self.outputs.outline])).resample(
            SCORED_CUTS
        )
        variables = {
            x.name: LinguisticVariable() if x.is_category else x.words for x in problem.inputs
        } | targets
        return Solution(
            inputs=inputs,
            outputs=dict(zip(targets, cell_texts(self.outputs.resample(2), 6), strict=True)),
            words={
                name: words.label(inputs.get(name, "")) or words.describe(numbers[[position]])[0]
                for position, (name, words) in enumerate(variables.items())
                if words.labels
            },
            error=self.error,
            changed={x.name: x.text for x in problem.inputs if x.text and x.text != inputs[x.name]},
            change=round(self.change, _ERROR_PLACES) if problem.near else None,
        )
