"""What the tasks share whose inputs are a table of numbers and categories."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fnett.arrays import Floats, Ints
from fnett.data.encoder import CategoryInput, Cells, Encoder
from fnett.data.source import Source
from fnett.data.splits import groups_of
from fnett.data.table import Table
from fnett.interfaces.model import Exhibit, Names
from fnett.interfaces.trainer import DataT
from fnett.tasks.contract import Task, TaskModelT

SAMPLE = "sample"
"""The table of a run from which the report draws importances and effects."""
_SAMPLE_ROWS, _SAMPLE_FEATURES = 300, 200  # drawing takes time in proportion to rows times features squared


@dataclass(frozen=True)
class RawRows:
    """Rows before encoding."""

    cells: Cells
    targets: NDArray[Any] | None
    groups: Ints | None = None
    takes_gaps: bool = True

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Ints) -> Self:
        targets = None if self.targets is None else self.targets[rows]
        return replace(
            self, cells=self.cells.take(rows), targets=targets, groups=groups_of(self.groups, rows)
        )


class TabularTask(Task[DataT, TaskModelT]):
    encoder: Encoder = Encoder(inputs=())
    """Empty until the task is fitted."""

    @abstractmethod
    def read_targets(self, source: Source) -> NDArray[Any] | None: ...

    def read(self, source: Source) -> RawRows:
        gaps = source.spec.missing != "refuse"
        cells = Cells.read(source.table, self.inputs, source.categories, gaps)
        return RawRows(cells, self.read_targets(source), source.groups, gaps)

    def fitted(self, rows: RawRows) -> Self:
        return self.model_copy(update={"encoder": Encoder.fitted(self.inputs, rows.cells, rows.takes_gaps)})

    @property
    def names(self) -> Names:
        return Names(self.encoder.features, self.targets)

    def about(self, rows: RawRows) -> dict[str, Any]:
        """The fields that all `EncodedRows` have beside their inputs."""
        return {"features": self.encoder.features, "groups": rows.groups}

    def features_of(self, table: Table) -> Floats:
        """A new table's inputs, as the model takes them."""
        return np.ascontiguousarray(self.encoder.apply(self.encoder.read(table)))

    def sample(self, model: TaskModelT, inputs: Floats, known: NDArray[Any]) -> dict[str, pd.DataFrame]:
        """Evenly spaced encoded rows and their known targets, if the model is one that is saved."""
        if model.kind is None or not 0 < inputs.shape[1] == len(self.encoder.features) <= _SAMPLE_FEATURES:
            return {}
        rows = np.linspace(0, len(inputs) - 1, min(len(inputs), _SAMPLE_ROWS)).astype(int)
        targets = pd.DataFrame(known[rows], columns=[f"{target}_true" for target in self.targets])
        return {SAMPLE: pd.concat([pd.DataFrame(inputs[rows], columns=self.names.inputs), targets], axis=1)}

    def show(self, model: TaskModelT) -> Exhibit:
        exhibit = super().show(model)
        told = [
            column.words for column in self.encoder.inputs if isinstance(column, CategoryInput) or column.gaps
        ]
        gaps = ["", f"In the inputs, {'; '.join(told)}."] if told else []
        return replace(exhibit, lines=[*exhibit.lines, *gaps])
