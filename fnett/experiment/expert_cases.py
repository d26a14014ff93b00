"""Cases that an expert's model rates, for a network to learn."""

from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PrivateAttr

from fnett.data.generators.contract import Generator
from fnett.data.table import Table
from fnett.errors import InputError, log
from fnett.experiment.opening import open_model
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import cell_texts
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.tasks.fuzzy import FuzzyTask

_WIDEST = 0.15
"""A triangle's flank, as a share of the range: about that of one of four or five labels."""


class ExpertCases(Generator):
    """Random cases, with the answers that a formula, a rule base or any other fuzzy model gives them.

    Cases that the model has no answer for are left out.
    """

    name: ClassVar[str] = "expert"

    model: str
    """A folder of results or a .fis file, as for `fnett predict`. The path starts from the spec's folder."""
    trainer: str | None = None
    """Which model, where the folder has several."""
    cases: int = Field(500, ge=1, le=1_000_000)
    """How many cases to draw."""
    draw: Literal["mixed", "words", "numbers", "triangles"] = "mixed"
    """What the inputs are. `words` needs labels, and gives triangles without them. `mixed` is all three."""
    seed: int = Field(0, ge=0)
    """Another seed draws other cases."""

    _folder: Path = PrivateAttr(Path())

    def model_post_init(self, context: Any) -> None:
        self._folder = (context or {}).get("folder", Path())
        task, model = self._opened()
        for name in task.inputs:
            self._range(task, model, name)

    def _opened(self) -> tuple[FuzzyTask, FuzzyMap]:
        saved = open_model(self._folder / self.model, self.trainer)
        if not (isinstance(saved.task, FuzzyTask) and isinstance(saved.model, FuzzyMap)):
            raise InputError(
                f"{self.model} holds a model of the {saved.task.name} task, not of the fuzzy task"
            )
        return saved.task, saved.model

    def _range(self, task: FuzzyTask, model: FuzzyMap, name: str) -> tuple[float, float]:
        if name in task.encoder.categories:
            return 0, 1
        place = task.names.inputs.index(name)
        low, high = task.words(name).range or (model.input_scaler.low[place], model.input_scaler.high[place])
        if not np.isfinite(high - low):
            raise InputError(f"to draw cases, {name!r} needs a `range` in the spec of {self.model}")
        return low, high

    def _drawn(self, task: FuzzyTask, model: FuzzyMap, name: str, rng: np.random.Generator) -> Any:
        low, high = self._range(task, model, name)
        if name in task.encoder.categories:
            return rng.choice(task.encoder.categories[name].levels, self.cases)
        peaks = rng.uniform(low, high, self.cases)
        left, right = rng.uniform(0, _WIDEST * (high - low), (2, self.cases))
        triangles = FuzzyArray.triangle(
            np.maximum(peaks - left, low), peaks, np.minimum(peaks + right, high), 2
        )
        kinds = {"numbers": cell_texts(FuzzyArray.crisp(peaks, 2)), "triangles": cell_texts(triangles)}
        labels = list(task.words(name).labels)
        kinds["words"] = rng.choice(labels, self.cases).tolist() if labels else kinds["triangles"]
        return kinds.get(self.draw) or np.choose(rng.integers(3, size=self.cases), list(kinds.values()))

    def generate(self) -> pd.DataFrame:
        (task, model), rng = self._opened(), np.random.default_rng(self.seed)
        frame = pd.DataFrame({name: self._drawn(task, model, name, rng) for name in task.inputs})
        outputs, answered = task.answers_for(model, task.features_of(Table.from_frame(frame)))
        kept = np.asarray(answered.all(axis=1))
        if not kept.any():
            raise InputError(f"{self.model} has an answer for none of the {self.cases:,} cases")
        if not kept.all():
            log.info("Left out %d of %d cases, for which the model has no answer.", (~kept).sum(), len(kept))
        for place, name in enumerate(task.targets):
            frame[name] = cell_texts(outputs[:, place])
        return frame.iloc[np.flatnonzero(kept)].reset_index(drop=True)

    def layout(self) -> dict[str, Any]:
        task = self._opened()[0]
        variables = {
            name: variable.model_dump(include={"range", "labels"}, exclude_none=True)
            for name, variable in task.variables.items()
        }
        return {"inputs": list(task.inputs), "targets": list(task.targets), "variables": variables}
