"""What the runner and the commands ask of a task."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Self, TypeVar

import pandas as pd
from pydantic import Field

from fnett.arrays import Ints
from fnett.datasets.source import Source
from fnett.datasets.table import Table
from fnett.models.contract import DataT, Model
from fnett.options import Options, Stored

TaskModelT = TypeVar("TaskModelT", bound=Model)


@dataclass(frozen=True)
class Score:
    name: str
    meaning: str
    higher_is_better: bool = False


@dataclass(frozen=True)
class Evaluation:
    scores: Mapping[str, float]
    """Become `train_<name>` or `test_<name>`. Only those in the task's `scores` are compared."""
    predictions: pd.DataFrame
    """What `predict` would write, then the known values as `<column>_true`: one row for each row of data."""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Stored in the run's folder as `<name>.csv`, without the index."""
    diverged: bool = False


@dataclass(frozen=True)
class Exhibit:
    """A model as `fnett show` presents it: plain lines, perhaps a table under them, and its CSV form."""

    lines: Sequence[str]
    export: pd.DataFrame
    table: pd.DataFrame | None = None


class PredictOptions(Options):
    warmup: int | None = Field(None, ge=0)
    horizon: int | None = Field(None, ge=1)
    cuts: bool = False
    explain: bool = False


class Task(Stored, Generic[DataT, TaskModelT]):
    """The link between users' columns and a family's arrays. It is saved with each model."""

    name: ClassVar[str]
    scores: ClassVar[tuple[Score, ...]]
    """The scores that tables show. The first one ranks."""
    ordered: ClassVar[bool] = False
    """Whether rows are steps in time, which splits keep together and in order."""
    class_targets: ClassVar[bool] = False
    """Whether targets are names, among which `NA` is a class and not a missing value."""
    predict_options: ClassVar[frozenset[str]] = frozenset()
    """The fields of `PredictOptions` that mean something here. The others are refused."""

    inputs: tuple[str, ...]
    targets: tuple[str, ...]

    @classmethod
    def for_source(cls, source: Source) -> Self:
        """The task over a spec's data. It learns no number from the rows, as test rows are among them."""
        return cls(inputs=source.inputs, targets=source.targets)

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that `predict` reads, by which a file's header is found."""
        return self.inputs

    @abstractmethod
    def read(self, source: Source) -> DataT:
        """Check every cell and return the rows. A separate test set is read by a task of its own."""

    def strata(self, data: DataT) -> Ints | None:
        """Each row's class, where splits should keep the classes' shares."""
        return None

    def own_test(self, data: DataT) -> DataT | None:
        """Unseen data, where the task simulates its own and so takes no `split`."""
        return None

    @abstractmethod
    def evaluate(self, model: TaskModelT, data: DataT, warmup: int | None) -> Evaluation:
        """Score a model on training, validation or test rows. `warmup` is the spec's `split.warmup`."""

    @abstractmethod
    def predict(self, model: TaskModelT, table: Table, options: PredictOptions) -> pd.DataFrame:
        """One row for each row of the table."""

    @abstractmethod
    def show(self, model: TaskModelT) -> Exhibit: ...
