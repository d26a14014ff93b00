"""All that the families share: a trainer is its options plus `fit`."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np
from pydantic import JsonValue

from fnett.arrays import Ints
from fnett.options import Options, Stored


class Data(Protocol):
    """Rows as a family's trainers take them, in original units."""

    def __len__(self) -> int: ...

    def take(self, rows: Ints) -> Self:
        """The given rows, which come in ascending order."""


class Model(Stored):
    """What training produces. It holds its scalers, and so predicts without the training data."""

    @property
    @abstractmethod
    def parameters(self) -> int:
        """How many numbers training set."""


class OnStep(Protocol):
    """Hears of each step, as in `on_step(loss=0.1, stage="free run")`: one row of the run's history.

    It raises when the run's time is up, so a trainer calls it at least about once a second.
    """

    def __call__(self, **values: float | str) -> None: ...


def unobserved(**values: float | str) -> None:
    """The `OnStep` of a fit whose history nobody wants."""


DataT = TypeVar("DataT", bound=Data)
ModelT = TypeVar("ModelT", bound=Model, covariant=True)


@dataclass(frozen=True)
class Fit(Generic[ModelT]):
    model: ModelT
    stop_reason: str
    chosen: Mapping[str, JsonValue] = field(default_factory=dict)
    """What the trainer picked from the training rows. Users are told."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """More columns of the results. `work` counts multiply-adds, by which claims of cost are judged."""


class Trainer(Options, Generic[DataT]):
    """A method and its options. It never sees test rows, writes files or times itself.

    The first line of a trainer's docstring is its summary in `fnett trainers`.
    """

    name: ClassVar[str]
    model_type: ClassVar[type[Model] | None]
    """The class that opens its saved models, or None for a reference that is only scored."""

    def check(self, data: DataT) -> None:
        """Raise `InputError`, before any run starts, if these options cannot train on the data."""

    def prepare(self) -> None:
        """Import the libraries and kernels that `fit` needs, so that this is not counted as fitting."""

    @abstractmethod
    def fit(self, data: DataT, rng: np.random.Generator, on_step: OnStep) -> Fit[Model]: ...
