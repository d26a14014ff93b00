"""Rows with classes, and rows with measured targets."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fnett.arrays import Floats, Ints
from fnett.errors import InputError

MOST_CLASSES = 1000


@dataclass(frozen=True)
class ClassData:
    inputs: Floats
    """(rows, inputs)"""
    labels: Ints
    """Each row's place in `classes`."""
    classes: tuple[str, ...]
    """Those that occur in these rows."""

    @classmethod
    def from_texts(cls, inputs: Floats, texts: NDArray[Any]) -> Self:
        labels, classes = pd.factorize(texts, sort=True)
        return cls(inputs, labels.astype(np.int64), tuple(map(str, classes)))

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: Ints) -> Self:
        present, labels = np.unique(self.labels[rows], return_inverse=True)
        return type(self)(self.inputs[rows], labels, tuple(self.classes[label] for label in present))

    def check(self) -> None:
        if len(self.classes) == 1:
            raise InputError(f"the rows hold only one class, {self.classes[0]!r}: classifying needs two")
        if len(self.classes) > MOST_CLASSES:
            raise InputError(
                f"the target has {len(self.classes):,} classes and the limit is {MOST_CLASSES:,}: "
                "for a measured target, use `task: regress`"
            )


@dataclass(frozen=True)
class RegressionData:
    inputs: Floats
    """(rows, inputs)"""
    targets: Floats
    """(rows, targets)"""

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: Ints) -> Self:
        return type(self)(self.inputs[rows], self.targets[rows])
