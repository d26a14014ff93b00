"""A trainer is its options plus `fit`."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Generic, Literal, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from pydantic import Field, JsonValue

from fnett.arrays import Floats, Ints
from fnett.interfaces.model import Model
from fnett.options import Options


class Data(Protocol):
    """Rows as a family's trainers take them, in original units."""

    @property
    def groups(self) -> Ints | None:
        """Rows with the same number stay on one side of any split."""

    def __len__(self) -> int: ...

    def take(self, rows: Ints) -> Self:
        """The given rows, which come in ascending order."""


class OnStep(Protocol):
    """Hears of each step, as in `on_step(loss=0.1, stage="free run")`: one row of the run's history.

    It raises when the run's time is up, so a trainer calls it at least about once a second. The report's
    learning curve leaves out each step whose `stage` begins with "search".
    """

    def __call__(self, **values: float | str) -> None: ...


def unobserved(**values: float | str) -> None:
    """The `OnStep` of a fit whose history nobody wants."""


DataT = TypeVar("DataT", bound=Data)
ModelT = TypeVar("ModelT", bound=Model, covariant=True)


class HeldOut(NamedTuple):
    """Predictions for training rows, each by a model that was fitted without that row."""

    rows: Ints
    predictions: Floats
    """(rows, targets), in original units."""


@dataclass(frozen=True)
class Fit(Generic[ModelT]):
    model: ModelT
    stop_reason: str = "solved"
    chosen: Mapping[str, JsonValue] = field(default_factory=dict)
    """What the trainer picked from the training rows. Users are told."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """More columns of the results. `work` counts multiply-adds, by which claims of cost are judged."""
    held_out: HeldOut | None = None
    """For `regress`, whose bands rest on them. Without them the runner makes its own, by further fits."""


class Trainer(Options, Generic[DataT]):
    """A method and its options. It never sees test rows, writes files or times itself.

    The first line of a trainer's docstring is its summary in `fnett trainers`.
    """

    name: ClassVar[str]
    task: ClassVar[str]
    needs_rows: ClassVar[bool] = True
    """False for a model that its options define, so that a spec needs no table."""

    @classmethod
    def option_names(cls) -> list[str]:
        return list(cls.model_fields)

    def check(self, data: DataT) -> None:
        """Raise `InputError`, before any run starts, if these options cannot train on the data."""

    def prepare(self) -> None:
        """Import the libraries and kernels that `fit` needs, so that this is not counted as fitting."""

    @abstractmethod
    def fit(self, data: DataT, rng: np.random.Generator, on_step: OnStep) -> Fit[Model]: ...


class ClassWeighted(Options):
    """The option of a classifier that can weigh its classes. `ClassData.class_weights` gives the numbers."""

    class_weight: Literal["balanced"] | dict[str, Annotated[float, Field(ge=1e-6, le=1e6)]] | None = None
    """How much a row of each class counts, as in {sick: 5}. `balanced` makes all classes count the same."""


@dataclass(frozen=True)
class Catalogue:
    """What a family offers."""

    trainers: tuple[type[Trainer[Any]], ...]
    """Of those for one task, the default comes first."""
    models: tuple[type[Model], ...]
    """The classes that its model files name."""
