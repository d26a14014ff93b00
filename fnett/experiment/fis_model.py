"""A .fis file as a model, with no spec and no training."""

from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import ValidationError

from fnett.data.fuzzy_columns import read_input
from fnett.data.fuzzy_encoder import FuzzyEncoder
from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.reading.text import read_bytes, to_utf8
from fnett.data.table import Table
from fnett.data.variables import Variable
from fnett.experiment import registry
from fnett.experiment.model_file import SavedModel
from fnett.fuzzy.cells import Cell
from fnett.fuzzy.column import FuzzyColumn
from fnett.fuzzy.inference import system as inference
from fnett.fuzzy.inference.engine import Engine
from fnett.fuzzy.inference.fis_reader import MOST_BYTES, loosely_named, note_dialect, read_fis
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.interfaces.trainer import unobserved
from fnett.options import Attachment
from fnett.tasks.contract import PredictOptions
from fnett.tasks.fuzzy import FuzzyTask, note_unanswered

_TRAINER = "rule-base"


class FisTask(FuzzyTask):
    """Outputs are columns of their own names. The fuzzy task's columns follow if any input is fuzzy."""

    system: inference.System

    def read_input(self, table: Table, name: str, gaps: bool = False) -> FuzzyColumn:
        return read_input(table, self._column(table, name), self.variable(name), gaps)

    @staticmethod
    def _column(table: Table, name: str) -> str:
        return table.names[loosely_named(name, table.names, f"{table.source} has no column")]

    def predict(self, model: FuzzyMap, table: Table, options: PredictOptions) -> pd.DataFrame:
        columns = [self._column(table, name) for name in self.inputs]
        crisp = not options.cuts and all(map(table.is_numeric, columns))
        inputs = np.array([table.column(name, gaps=True) for name in columns]).T if crisp else None
        if inputs is None or np.isnan(inputs).any():
            answers = super().predict(model, table, options)
            return pd.DataFrame({name: answers[f"{name}_value"] for name in self.targets}).join(answers)
        model.input_scaler.note_outside(inputs, "the model's range")
        outputs = Engine(self.system)(inputs)
        note_unanswered(~np.isnan(outputs))
        return pd.DataFrame(outputs, columns=list(self.targets))


def read_fis_model(path: Path) -> SavedModel:
    content = read_bytes(path, MOST_BYTES)
    system = read_fis(to_utf8(content, str(path)).decode(), str(path))
    note_dialect(system, str(path))
    inputs, targets = (tuple(x.name for x in variables) for variables in (system.inputs, system.outputs))
    # A Sugeno output may leave its range, which is only what an editor draws.
    variables = {x.name: _declared(x) for x in system.outputs * (not system.is_sugeno) + system.inputs}
    ranges = {x.name: x.range for x in system.inputs}
    task = FisTask(
        inputs=inputs,
        targets=targets,
        variables=variables,
        encoder=FuzzyEncoder(ranges=ranges),
        system=system,
    )
    empty = FuzzyColumn.of_cells([])
    no_rows = FuzzyData(inputs, targets, (empty,) * len(inputs), (empty,) * len(targets))
    trainer = registry.trainer_type(task.name, _TRAINER).model_validate(
        {"file": Attachment(str(path), content)}
    )
    return SavedModel(task, _TRAINER, trainer.fit(no_rows, np.random.default_rng(0), unobserved).model)


def _declared(variable: inference.Variable) -> Variable:
    """Triangles and trapezoids serve as labels, so that cases and answers can be in words."""
    if not all(term.shape in ("trimf", "trapmf") for term in variable.terms):
        return Variable(range=variable.range)
    labels = {
        term.name: str(Cell(tuple(np.clip(term.parameters[:2] + term.parameters[-2:], *variable.range))))
        for term in variable.terms
    }
    try:
        return Variable(range=variable.range, labels=labels)
    except ValidationError:  # the names of sets need not be different, or be there at all
        return Variable(range=variable.range)
