"""What every trained model offers, whatever its task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from fnett.data.features import Feature
from fnett.errors import InputError
from fnett.options import Stored

if TYPE_CHECKING:
    from fnett.interfaces.plots import Plot, Run


class Names(NamedTuple):
    """The user's names for a model's columns. A model holds only numbers."""

    features: Sequence[Feature]
    """One for each column of the model's input, after encoding."""
    targets: Sequence[str]

    @property
    def inputs(self) -> list[str]:
        """The features as terms of an equation, such as `age` and `[sex is female]`."""
        return [feature.name for feature in self.features]


@dataclass(frozen=True)
class Exhibit:
    """A model as `fnett show` presents it: plain lines, perhaps a table under them, and its CSV form."""

    lines: Sequence[str]
    export: pd.DataFrame
    table: pd.DataFrame | None = None


class Single(NamedTuple):
    """One network that can stand for an ensemble, and what that costs."""

    model: "Model"
    measure: str
    """The start of a sentence, such as "Its free-run RMSE on held-out rows"."""
    error: float
    whole_error: float


class Model(Stored):
    """What training produces. It holds its scalers, and so predicts without the training data."""

    kind: ClassVar[str | None] = None
    """The name by which a model file finds this class. It never changes. None is scored and not saved."""
    version: ClassVar[int] = 1
    """Of the fields. Raise it when they change, and convert the older ones in `upgraded`."""

    @classmethod
    def upgraded(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """The fields that a file of an earlier `version` holds, as the next version has them."""
        return fields

    @property
    def parameters(self) -> int:
        """How many numbers training set. By default, those in the model's arrays."""
        return sum(value.size for _, value in self if isinstance(value, np.ndarray))

    def show(self, names: Names) -> Exhibit:
        """The model in words, and its numbers as a table. By default, those in its arrays."""
        numbers = [
            (name, place, number)
            for name, value in self
            if isinstance(value, np.ndarray)
            for place, number in enumerate(value.ravel().tolist())
        ]
        table = pd.DataFrame(numbers, columns=["array", "position", "value"])
        return Exhibit([f"A {self.kind} model of {self.parameters:,} parameters."], table, table)

    def exported(self, form: str, names: Names) -> str:
        """A file in another program's format, such as "fis", that computes what the model does."""
        raise InputError(f"a {self.kind} model cannot be exported as {form}")

    def c_core(self, names: Names) -> str:
        """The model's own part of a C export: `static` constants and functions, written with `fnett.c99`.

        Each interface says which function it must define. Names that begin with `frame_` are taken.
        """
        raise InputError(f"a {self.kind} model cannot be exported as C")

    def single(self) -> Single | None:
        """What `export --single` writes. None where the model is no ensemble."""
        return None

    def plots(self, names: Names, run: "Run") -> Iterator["Plot"]:
        """The figures that the report draws of the model itself, beside those of its task."""
        return iter(())
