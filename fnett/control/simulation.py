"""A dynamic model that runs one row at a time, as inside a control loop."""

import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from fnett.arrays import Floats
from fnett.control.warmup import with_holes_filled
from fnett.data.encoder import CategoryInput, Encoder
from fnett.data.series.layout import Layout
from fnett.data.table import Table
from fnett.errors import InputError, log
from fnett.interfaces.dynamic import Dynamic
from fnett.names import fold_name, respelt

Row = Mapping[str, Any] | pd.Series | Sequence[Any] | Floats | float
"""Values by name, or in the model's order. One value may stand alone."""
_BY_NAME = (dict, pd.Series, Mapping)


def in_order(row: Row, names: Sequence[str]) -> list[Any]:
    if isinstance(row, list) and len(row) == len(names):
        return row
    if isinstance(row, _BY_NAME):
        try:
            return [row[name] for name in names]
        except KeyError:
            given = {fold_name(str(name)): value for name, value in row.items()}
        if lacking := [name for name in names if fold_name(name) not in given]:
            raise InputError(f"there is no value for {lacking[0]!r}")
        return [given[fold_name(name)] for name in names]
    values: list[Any] = np.asarray(row, dtype=object).ravel().tolist()
    if len(values) != len(names):
        raise InputError(f"give {len(names)} values ({', '.join(names)}), not {len(values)}")
    return values


def features_of(row: Row, encoder: Encoder) -> list[float]:
    """One row of inputs as the model takes them, before scaling."""
    features: list[float] = []
    for column, value in zip(encoder.inputs, in_order(row, [c.name for c in encoder.inputs]), strict=True):
        if not isinstance(column, CategoryInput):
            features.append(_number(value, column.name))
        elif (level := respelt([str(value)], column.levels)[0]) in column.levels or column.has_others:
            features += [float(indicator[0]) for indicator in column.encode(np.zeros(1), [level])]
        else:
            raise InputError(f"{column.name} is one of {', '.join(column.levels[:15])}, not {value!r}")
    return features


def numbers_of(row: Row, names: Sequence[str]) -> list[float]:
    return list(map(_number, in_order(row, names), names))


def _number(value: Any, name: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} should be a finite number, not {value!r}")


class Simulation:
    """A running model. Its steps give what `predict` does for the same rows."""

    def __init__(self, model: Dynamic, layout: Layout, history: Floats) -> None:
        """From scaled rows of inputs and outputs."""
        scaler = model.scaler
        self._encoder, self._targets = layout.encoder, layout.targets
        plain = not any(feature.is_indicator for feature in layout.encoder.features)
        self._numbers = layout.inputs if plain else ()
        self._stepper = model.for_warmup(len(history)).stepper()
        self._state = self._stepper.start(history)
        self._latest: tuple[Any, list[float]] | None = None
        self._offsets = scaler.offset.tolist()
        self._divisors = np.where(scaler.low < scaler.high, scaler.scale, np.inf).tolist()
        self._output_offset, self._output_scale = scaler.offset[model.inputs :], scaler.scale[model.inputs :]
        self._unmeasured = [math.nan] * model.outputs

    @classmethod
    def after(cls, model: Dynamic, layout: Layout, table: Table | None, needed: int) -> Self:
        """From the table's last stretch, or with no table from the training mean."""
        if table is None or not len(table):
            return cls(model, layout, np.empty((0, model.inputs + model.outputs)))
        for name in layout.targets:
            table.position(name)
        _, line = layout.arrange(table, not (layout.recording and table.has(layout.recording)))
        line = layout.complete(table, line)
        measured = layout.has_outputs(table)[line.order]
        records = layout.read(table, line, measured, measured, model.scaler.scale[model.inputs :]).records
        records = records.take(np.arange(records.first[-1], len(records)))
        if (count := int(np.sum(~np.isnan(records.outputs[:, 0])))) < needed:
            log.warning(
                "A history of %d rows is shorter than the %d that set the model's state.", count, needed
            )
        records = with_holes_filled(model, records, np.ones(len(records), dtype=bool))
        return cls(model, layout, records.scaled(model.scaler).values)

    def step(self, inputs: Row = (), measured: Row | None = None) -> Floats:
        """The outputs of the row that has these inputs, in the order of the model's targets.

        `measured` gives that row's true outputs. They correct the steps that follow, and not this one.
        """
        features = numbers_of(inputs, self._numbers) if self._numbers else features_of(inputs, self._encoder)
        before = self._state
        outputs = self._advance(before, features, measured)
        self._latest = before, features
        return outputs

    def observe(self, measured: Row) -> None:
        """Take in the true outputs of the latest step, where they became known only after it."""
        if self._latest is None:
            raise InputError("observe takes the outputs of the latest step, and there has been none")
        self._advance(*self._latest, measured)

    def _advance(self, state: Any, features: list[float], measured: Row | None) -> Floats:
        known = self._unmeasured if measured is None else numbers_of(measured, self._targets)
        # For one row, Python's arithmetic is quicker than numpy's.
        signals = map(operator.truediv, map(operator.sub, features + known, self._offsets), self._divisors)
        self._state, predicted = self._stepper.advance(state, np.array([list(signals)]))
        outputs: Floats = predicted[0] * self._output_scale + self._output_offset
        return outputs
