"""From a table's inputs to the fuzzy numbers that a trainer takes: categories, and `?` for the unknown."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import Field

from fnett.arrays import Floats
from fnett.data.encoder import CategoryInput
from fnett.data.features import Feature
from fnett.data.fuzzy_columns import corners_of, filled
from fnett.data.fuzzy_rows import FuzzyData, Levels
from fnett.errors import log
from fnett.fuzzy.column import FuzzyColumn, Outlines
from fnett.fuzzy.words import LinguisticVariable
from fnett.options import Stored

_NO_YES_UNKNOWN = Outlines(np.array([[0.0, 0, 0, 0], [1, 1, 1, 1], [0, 0, 1, 1]]))


class FuzzyEncoder(Stored):
    """A category becomes indicators, as in other tasks. A gap, or an unseen category, may be anything."""

    ranges: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """What `?` stands for: the declared range, or else that of the training rows."""
    categories: dict[str, CategoryInput] = Field(default_factory=dict)
    takes_gaps: bool = True

    def fitted(self, rows: FuzzyData) -> Self:
        ranges, categories = dict(self.ranges), {}
        for name, column in zip(rows.input_names, rows.input_columns, strict=True):
            corners = corners_of(column)
            known = corners[~np.isnan(corners[:, 0])]
            if name in rows.levels:
                categories[name] = _categories(name, known[:, 0], rows.levels[name])
            elif name not in ranges and len(rows):
                ranges[name] = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
        return self.model_copy(update={"ranges": ranges, "categories": categories})

    def features(self, names: Sequence[str]) -> tuple[Feature, ...]:
        return tuple(
            feature
            for name in names
            for feature in (self.categories[name].features if name in self.categories else [Feature(name)])
        )

    def encode(self, rows: FuzzyData) -> FuzzyData:
        features = self.features(rows.input_names)
        indicators = {f.name: LinguisticVariable((0, 1)) for f in features if f.is_indicator}
        return replace(
            rows,
            input_names=tuple(feature.name for feature in features),
            input_columns=tuple(self.apply(rows.input_names, rows.input_columns, rows.levels)),
            words={**rows.words, **indicators},
            levels={},
        )

    def apply(
        self, names: Sequence[str], columns: Sequence[FuzzyColumn], levels: Levels
    ) -> Iterator[FuzzyColumn]:
        """One column for each of the `features`."""
        for name, column in zip(names, columns, strict=True):
            if name not in self.categories:
                yield filled(column, self.ranges[name]) if name in self.ranges else column
                continue
            places = self._places(name, corners_of(column)[:, 0], levels)
            for place in self.categories[name].indicated:
                yield FuzzyColumn.of(_NO_YES_UNKNOWN).take(np.where(places < 0, 2, places == place))

    def _places(self, name: str, codes: Floats, levels: Levels) -> np.ndarray:
        """-1 where a category is unknown. Where rare ones share an indicator, so do unseen ones."""
        own = self.categories[name]
        places = own.places(codes, levels[name])
        return np.where((places < 0) & ~np.isnan(codes) & own.has_others, own.fallback, places)

    def note_unknown(self, columns: Mapping[str, FuzzyColumn], levels: Levels) -> None:
        """Tell the user how many rows of a new table lack an input or have a new category."""
        for name, column in columns.items():
            values = corners_of(column)[:, 0]
            if (gaps := np.isnan(values)).any():
                log.warning("%d of %d rows lack %r, which then counts as `?`.", gaps.sum(), len(gaps), name)
            if name in self.categories:
                unseen = (self.categories[name].places(values, levels[name]) < 0) & ~gaps
                if unseen.any():
                    log.warning(
                        "%d of %d rows have a category of %r that training did not, such as %r, which %s.",
                        *(unseen.sum(), len(gaps), name, levels[name][int(values[unseen.argmax()])][:60]),
                        "counts as a rare one" if self.categories[name].has_others else "counts as `?`",
                    )


def _categories(name: str, codes: Floats, levels: Sequence[str]) -> CategoryInput:
    if not len(codes):
        return CategoryInput(name=name, levels=("missing",), has_gaps=False, has_others=False, fallback=0)
    return CategoryInput.fitted(name, codes, levels)
