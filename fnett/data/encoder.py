"""From a table's inputs to the numbers that a trainer takes. It is fitted on training rows and saved."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats, Ints
from fnett.data.features import Feature
from fnett.data.table import Table
from fnett.errors import log
from fnett.names import respelt
from fnett.options import Stored

MOST_LEVELS = 100
"""The rarer categories of an input share one indicator, so that a table's width stays bounded."""
_FEWEST_FLAGGED_GAPS = 5  # fewer rows cannot show whether a gap itself says something
_GAP, _OTHER = "missing", "another"


@dataclass(frozen=True)
class Cells:
    """Inputs as they were read."""

    values: Floats
    """(rows, inputs): a number, or a category's place among the input's `levels`. NaN is a gap."""
    levels: tuple[tuple[str, ...] | None, ...]
    """For each input its categories, or None if it is a number."""

    @classmethod
    def read(cls, table: Table, names: Sequence[str], categories: Collection[str], gaps: bool = True) -> Self:
        """Without `gaps`, a cell that has no value is an error."""
        values = np.empty((len(table), len(names)), order="F")  # all that follows works column by column
        levels: list[tuple[str, ...] | None] = []
        for index, name in enumerate(names):
            if name in categories:
                texts = table.texts(name, gaps)
                codes, found = pd.factorize(np.where(texts == "", np.array(None), texts), sort=True)
                values[:, index] = np.where(codes < 0, np.nan, codes)
                levels.append(tuple(found))
            else:
                values[:, index] = table.column(name, gaps)
                levels.append(None)
        return cls(values, tuple(levels))

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows])


class NumberInput(Stored):
    """A gap counts as `fill`, the training median. An input that never varied has no effect."""

    name: str
    low: float
    high: float
    fill: float
    gaps: int = 0
    """How many training rows lacked it."""
    whole: bool = False
    """Whether it was a whole number in every training row, as counts are. `invert` then keeps it one."""

    @classmethod
    def fitted(cls, name: str, values: Floats) -> Self:
        gaps = np.isnan(values)
        known = values[~gaps] if not gaps.all() else np.zeros(1)
        low, high, whole = known.min(), known.max(), bool((known == known.round()).all())
        return cls(name=name, low=low, high=high, fill=np.median(known), gaps=int(gaps.sum()), whole=whole)

    @property
    def flagged(self) -> bool:
        """Whether a second feature tells where the gaps are."""
        return self.gaps >= _FEWEST_FLAGGED_GAPS

    @property
    def features(self) -> list[Feature]:
        return [Feature(self.name), *([Feature(self.name, "gap", _GAP)] if self.flagged else [])]

    @property
    def words(self) -> str:
        return f"a missing {self.name} counts as {self.fill:.15g}"

    def encode(self, values: Floats, _levels: Sequence[str]) -> list[Floats | Bools]:
        gaps = np.isnan(values)
        filled = np.where(gaps | (self.low == self.high), self.fill, values)
        return [filled, gaps] if self.flagged else [filled]


class CategoryInput(Stored):
    """An indicator for each category, or only for the second of two.

    A category that training did not see counts as the `fallback`. So does a gap, if training had none.
    """

    name: str
    levels: tuple[str, ...]
    has_gaps: bool
    """Whether a gap is a category of its own, after the `levels`."""
    has_others: bool
    """Whether the last category pools the rarest ones."""
    fallback: int
    """The pool of rare categories, or else the commonest one."""

    @classmethod
    def fitted(cls, name: str, values: Floats, levels: Sequence[str]) -> Self:
        gaps = np.isnan(values)
        counts = np.bincount(values[~gaps].astype(np.int64), minlength=len(levels))
        seen = np.count_nonzero(counts)
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(seen, MOST_LEVELS)])
        sizes = [*counts[kept], *([gaps.sum()] if gaps.any() else [])]
        return cls(
            name=name,
            levels=tuple(levels[place] for place in kept),
            has_gaps=bool(gaps.any()),
            has_others=bool(seen > MOST_LEVELS),
            fallback=len(sizes) if seen > MOST_LEVELS else int(np.argmax(sizes)),
        )

    @property
    def categories(self) -> list[str]:
        return [*self.levels, *[_GAP] * self.has_gaps, *[_OTHER] * self.has_others]

    @property
    def indicated(self) -> list[int]:
        """The categories that have an indicator. Of two, it is the last that has a name of its own."""
        count = len(self.categories)
        return [len(self.levels) - 1] if count == 2 else list(range(count))

    @property
    def features(self) -> list[Feature]:
        names = self.categories
        return [
            Feature(self.name, "category", names[place], names[1 - place] if len(names) == 2 else None)
            for place in self.indicated
        ]

    @property
    def words(self) -> str:
        unknown = "an unknown" if self.has_gaps else "an unknown or missing"
        return f"{unknown} {self.name} counts as {self.categories[self.fallback]}"

    def places(self, values: Floats, levels: Sequence[str]) -> Ints:
        """Each cell's place in `categories`, or -1 if it has none."""
        own = pd.Index(self.levels, dtype=object).get_indexer(pd.Index(respelt(levels, self.levels)))
        of_gap = len(self.levels) if self.has_gaps else -1
        return np.asarray(np.append(own, of_gap)[np.nan_to_num(values, nan=-1).astype(np.int64)])

    def encode(self, values: Floats, levels: Sequence[str]) -> list[Floats | Bools]:
        places = self.places(values, levels)
        places[places < 0] = self.fallback
        return [places == place for place in self.indicated]


class Encoder(Stored):
    inputs: tuple[NumberInput | CategoryInput, ...]
    takes_gaps: bool = True

    @classmethod
    def fitted(cls, names: Sequence[str], cells: Cells, takes_gaps: bool = True) -> Self:
        inputs = tuple(
            NumberInput.fitted(name, values) if levels is None else CategoryInput.fitted(name, values, levels)
            for name, values, levels in zip(names, cells.values.T, cells.levels, strict=True)
        )
        return cls(inputs=inputs, takes_gaps=takes_gaps)

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple(feature for column in self.inputs for feature in column.features)

    @property
    def levels(self) -> tuple[tuple[str, ...] | None, ...]:
        """The `levels` of cells that are written in the training categories."""
        return tuple(column.levels if isinstance(column, CategoryInput) else None for column in self.inputs)

    def read(self, table: Table) -> Cells:
        """The inputs of a new table. The user is told how many rows differ from all that training saw."""
        categories = [column.name for column in self.inputs if isinstance(column, CategoryInput)]
        cells = Cells.read(table, [column.name for column in self.inputs], categories, self.takes_gaps)
        self._note_surprises(cells)
        return cells

    def apply(self, cells: Cells) -> Floats:
        """(rows, features)"""
        encoded, count = np.empty((len(cells), len(self.features))), 0
        for column, values, levels in zip(self.inputs, cells.values.T, cells.levels, strict=True):
            for feature in column.encode(values, levels or ()):
                encoded[:, count] = feature
                count += 1
        return encoded

    def _note_surprises(self, cells: Cells) -> None:
        outside = np.zeros(len(cells), dtype=bool)
        for column, values, levels in zip(self.inputs, cells.values.T, cells.levels, strict=True):
            gaps = np.isnan(values)
            if isinstance(column, NumberInput):
                slack = 1e-9 * (column.high - column.low)
                outside |= (values < column.low - slack) | (values > column.high + slack)
                if gaps.any():
                    _note_rows(gaps, f"lack {column.name!r}, which then counts as {column.fill:.6g}")
                continue
            unknown, fallback = column.places(values, levels or ()) < 0, column.categories[column.fallback]
            if gaps.any():
                answer = "a category of its own" if column.has_gaps else repr(fallback)
                _note_rows(gaps, f"lack {column.name!r}, which then counts as {answer}")
            if (unseen := unknown & ~gaps).any() and levels:
                example = levels[int(values[unseen.argmax()])][:60]
                cause = f"have a category of {column.name!r} that training did not, such as {example!r}"
                _note_rows(unseen, f"{cause}, which counts as {fallback!r}")
        if outside.any():
            _note_rows(outside, "have an input outside the range seen in training")


def _note_rows(rows: Bools, what: str) -> None:
    log.warning("%d of %d rows %s.", rows.sum(), len(rows), what)
