"""Rows as trainers take them, for the tasks whose inputs are a table of numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fnett.arrays import Floats, Ints, Texts
from fnett.data.features import Feature, numeric_features
from fnett.data.splits import groups_of
from fnett.errors import InputError, suggest
from fnett.names import respelt

MOST_CLASSES = 1000


@dataclass(frozen=True)
class EncodedRows:
    inputs: Floats
    """(rows, features), finite and in original units."""
    features: tuple[Feature, ...] = field(default=(), kw_only=True)
    """What each column stands for. By default they are numbers called x0, x1 and so on."""
    groups: Ints | None = field(default=None, kw_only=True)
    """Rows with the same number stay on one side of any split. Hand it to `folds` and `holdout`."""

    def __post_init__(self) -> None:
        if not self.features:
            names = (f"x{index}" for index in range(self.inputs.shape[1]))
            object.__setattr__(self, "features", numeric_features(names))

    def __len__(self) -> int:
        return len(self.inputs)

    def _take(self, rows: Ints, **more: Any) -> Self:
        return replace(self, inputs=self.inputs[rows], groups=groups_of(self.groups, rows), **more)


@dataclass(frozen=True)
class ClassData(EncodedRows):
    labels: Ints
    """Each row's place in `classes`."""
    classes: tuple[str, ...]
    """Those that occur in these rows."""

    @classmethod
    def from_texts(cls, inputs: Floats, texts: NDArray[Any], **more: Any) -> Self:
        labels, classes = pd.factorize(texts, sort=True)
        return cls(inputs, labels.astype(np.int64), tuple(map(str, classes)), **more)

    def take(self, rows: Ints) -> Self:
        present, labels = np.unique(self.labels[rows], return_inverse=True)
        return self._take(rows, labels=labels, classes=tuple(self.classes[label] for label in present))

    def check(self, class_weight: Literal["balanced"] | Mapping[str, float] | None = None) -> None:
        if len(self.classes) == 1:
            raise InputError(f"the rows hold only one class, {self.classes[0]!r}: classifying needs two")
        if len(self.classes) > MOST_CLASSES:
            raise InputError(
                f"the target has {len(self.classes):,} classes and the limit is {MOST_CLASSES:,}: "
                "for a measured target, use `task: regress`"
            )
        for name in respelt(list(class_weight), self.classes) if isinstance(class_weight, Mapping) else ():
            if name not in self.classes:
                raise InputError(f"class_weight: there is no class {name!r}; {suggest(name, self.classes)}")

    def class_weights(self, class_weight: Literal["balanced"] | Mapping[str, float] | None) -> Floats:
        """(classes,): the weight of a row of each class, scaled so that the rows' mean weight is 1."""
        counts = np.bincount(self.labels, minlength=len(self.classes))
        if isinstance(class_weight, str):
            weights = 1 / counts
        else:
            given = class_weight or {}
            own = dict(zip(respelt(list(given), self.classes), given.values(), strict=True))
            weights = np.array([own.get(name, 1.0) for name in self.classes])
        return np.asarray(weights * len(self) / (weights @ counts))


@dataclass(frozen=True)
class RegressionData(EncodedRows):
    targets: Floats
    """(rows, targets)"""

    def take(self, rows: Ints) -> Self:
        return self._take(rows, targets=self.targets[rows])


@dataclass(frozen=True)
class Points(EncodedRows):
    labels: Texts | None = None
    """They name and score the clusters after training, and take no part in it."""

    def take(self, rows: Ints) -> Self:
        return self._take(rows, labels=None if self.labels is None else self.labels[rows])
