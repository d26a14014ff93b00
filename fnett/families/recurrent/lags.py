"""Which past values a model looks at."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from fnett.arrays import Floats, Ints
from fnett.data.records import Records
from fnett.errors import InputError, suggest
from fnett.names import fold_name

LONGEST_LAG = 1000
_MOST_REGRESSORS = 2000


def _show_the_forms(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    try:
        return handler(value)
    except ValidationError:
        raise ValueError(
            "should be auto, an order such as 2, a list such as [1, 2], or a list for each column such as "
            f"{{u: [0, 1], y: [1, 2]}}, with lags from 0 to {LONGEST_LAG}"
        ) from None


_List = tuple[Annotated[int, Field(ge=0, le=LONGEST_LAG)], ...]
GivenLags = Annotated[int, Field(ge=1, le=LONGEST_LAG)] | _List | dict[str, _List]
LagsOption = Annotated[Literal["auto"] | GivenLags, WrapValidator(_show_the_forms)]


@dataclass(frozen=True)
class Lags:
    """The regressors, as (signal, lag) pairs in ascending order, so that the inputs' come first."""

    pairs: tuple[tuple[int, int], ...]

    @classmethod
    def each(cls, lags_of_signals: Iterable[Iterable[int]]) -> Self:
        return cls(tuple((s, lag) for s, lags in enumerate(lags_of_signals) for lag in sorted(set(lags))))

    @classmethod
    def orders(cls, records: Records, outputs: int, inputs: int, delays: Sequence[int] = ()) -> Self:
        """Lags 1 to `outputs` of each output, and lags d to d + `inputs` of an input whose delay is d."""
        windows = [range(delay, delay + inputs + 1) for delay in delays or [0] * records.inputs]
        return cls.each(windows + [range(1, outputs + 1)] * records.outputs.shape[1])

    @classmethod
    def given(cls, option: GivenLags, records: Records) -> Self:
        """The lags that a trainer's option stands for, checked against the records."""
        if isinstance(option, int):
            lags = cls.orders(records, option, option)
        elif isinstance(option, tuple):
            lags = cls.each([option] * records.inputs + [set(option) - {0}] * records.outputs.shape[1])
        else:
            lags = cls.each(_by_column(option, records))
        if not 0 < len(lags) <= _MOST_REGRESSORS:
            raise InputError(f"lags: these make {len(lags)} regressors; use 1 to {_MOST_REGRESSORS}")
        records.check_length(lags.memory)
        return lags

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def memory(self) -> int:
        return max((lag for _, lag in self.pairs), default=0)

    @property
    def array(self) -> Ints:
        return np.array(self.pairs, dtype=np.int64).reshape(-1, 2)

    def regressors(self, records: Records, rows: Ints) -> Floats:
        """(rows, regressors), all measured. Before its first row a stretch holds its first values."""
        signals, lags = self.array.T
        return np.asarray(
            records.values[np.maximum(rows[:, None] - lags, records.first[rows, None]), signals]
        )

    def by_name(self, names: Sequence[str]) -> dict[str, JsonValue]:
        """In the form that the `lags` option takes."""
        return {name: [lag for s, lag in self.pairs if s == signal] for signal, name in enumerate(names)}


def _by_column(option: dict[str, tuple[int, ...]], records: Records) -> list[tuple[int, ...]]:
    known = {fold_name(name) for name in records.names}
    for name in option:
        if fold_name(name) not in known:
            raise InputError(f"lags: {name!r} is no input or target; {suggest(name, records.names)}")
    by_folded = {fold_name(name): lags for name, lags in option.items()}
    for signal, name in enumerate(records.names):
        if fold_name(name) not in by_folded:
            raise InputError(f"lags: give a list for {name!r} too, or [] to leave it out")
        if signal >= records.inputs and 0 in by_folded[fold_name(name)]:
            raise InputError(f"lags: {name!r} is a target, so its lags start at 1")
    return [by_folded[fold_name(name)] for name in records.names]
