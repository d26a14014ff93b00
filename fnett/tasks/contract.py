"""What the runner and the commands ask of a task."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

import pandas as pd
from pydantic import Field

from fnett.arrays import Ints
from fnett.data.features import numeric_features
from fnett.data.source import Shape, Source
from fnett.data.table import Table
from fnett.interfaces.model import Exhibit, Model, Names
from fnett.interfaces.trainer import Data, DataT, Fit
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
    worse_than_mean: bool = False
    """On the training rows, this counts as having diverged."""


BAND_SCORES = (
    Score("interval_coverage", "the share of rows inside their 90% band", higher_is_better=True),
    Score("interval_width", "the mean width of the 90% band, in the targets' units"),
)


class PredictOptions(Options):
    warmup: int | None = Field(None, ge=0)
    horizon: int | None = Field(None, ge=1)
    one_recording: bool = False
    cuts: bool = False
    explain: bool = False
    interval: float | None = Field(None, gt=0, lt=1)


class Task(Stored, Generic[DataT, TaskModelT]):
    """The link between users' columns and a model's arrays. It is saved with each model.

    Rows go through `read`, which checks them, and then through `encode` of the task that was `fitted` on the
    training rows. A new field needs a default with which older model files behave as they did.
    """

    name: ClassVar[str]
    scores: ClassVar[tuple[Score, ...]]
    """The scores that tables show. The first one ranks, unless the spec has `rank_by`."""
    shape: ClassVar[Shape] = Shape()
    predict_options: ClassVar[frozenset[str]] = frozenset()
    """The fields of `PredictOptions` that mean something here. The others are refused."""

    inputs: tuple[str, ...]
    targets: tuple[str, ...]

    @classmethod
    def for_source(cls, source: Source) -> Self:
        """The task over a spec's data. It learns no number from the rows, as test rows are among them."""
        return cls(inputs=source.inputs, targets=source.targets)

    @classmethod
    def scores_for(cls, source: Source) -> tuple[Score, ...]:
        """The scores in the order that suits this data."""
        return cls.scores

    def settled(self, rows: Any) -> Self:
        """The task with what all runs must agree on to be compared, from the final model's training rows."""
        return self

    @property
    def leading_scores(self) -> tuple[Score, ...]:
        """Further scores that the `settled` task calls for, which come first."""
        return ()

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that `predict` reads, by which a file's header is found."""
        return self.inputs

    @property
    def names(self) -> Names:
        return Names(numeric_features(self.inputs), self.targets)

    @abstractmethod
    def read(self, source: Source) -> Data:
        """Check every cell and return the rows. A separate test set is read by a task of its own."""

    def row_numbers(self, source: Source, rows: Any) -> Ints:
        """The place in the table of each row that `read` gave."""
        return source.rows

    def fitted(self, rows: Any) -> Self:
        """The task with what it learns from training rows, such as their categories."""
        return self

    def encode(self, rows: Any) -> DataT:
        """The rows that `read` gave, as trainers take them."""
        data: DataT = rows
        return data

    def calibrated(self, fit: Fit[TaskModelT], data: DataT, refit: Callable[[DataT], TaskModelT]) -> Self:
        """The task with the error bands of a model that was trained on `data`. `refit` trains another."""
        return self

    def strata(self, rows: Any) -> Ints | None:
        """Each row's class, where splits should keep the classes' shares."""
        return None

    def own_test(self, rows: Any) -> Data | None:
        """Unseen data, where the task simulates its own and so takes no `split`."""
        return None

    @abstractmethod
    def evaluate(self, model: TaskModelT, data: DataT, warmup: int | None) -> Evaluation:
        """Score a model on encoded rows. `warmup` is the spec's `split.warmup`."""

    @abstractmethod
    def predict(self, model: TaskModelT, table: Table, options: PredictOptions) -> pd.DataFrame:
        """One row for each row of the table."""

    def show(self, model: TaskModelT) -> Exhibit:
        return model.show(self.names)
