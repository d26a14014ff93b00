"""`fuzzy-linear`: least squares from the ends of the inputs' cuts to the ends of the targets' cuts."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, JsonValue, model_validator

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData, end_names, scaled, unscaled
from fnett.errors import InputError
from fnett.families.fuzzynet.c import linear_core
from fnett.families.fuzzynet.model import WeightedMap, linear_parameters
from fnett.fuzzy import DEFAULT_CUTS, MOST_CUTS, FuzzyArray
from fnett.fuzzy.cells import cell_texts
from fnett.interfaces.model import Names
from fnett.interfaces.trainer import Fit, OnStep, Trainer

MOST_WEIGHTS = 20_000_000

_RIDGES = np.logspace(-12, 2, 43)
_NOISE = 1e-7
"""Directions in which the scaled rows vary by less than this are rounding, not data."""


class LinearMap(WeightedMap):
    """outline(y) = sort(outline(x) weights + bias). Sorting makes any ends a fuzzy number."""

    kind = "fuzzy-linear"

    weights: Floats
    """(inputs, 2 cuts, targets, 2 cuts)"""
    bias: Floats
    """(targets, 2 cuts)"""

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        outputs = (len(self.target_scaler.low), 2 * self.cuts)
        if (self.weights.shape, self.bias.shape) != (
            (len(self.input_scaler.low), 2 * self.cuts, *outputs),
            outputs,
        ):
            raise ValueError("the weights do not fit the variables and cuts")
        return self

    @property
    def parameters(self) -> int:
        return self.weights.size + self.bias.size if self.free is None else self.free

    def propagate(self, inputs: FuzzyArray) -> FuzzyArray:
        return FuzzyArray.from_outline(np.sort(np.tensordot(inputs.outline, self.weights) + self.bias))

    def c_core(self, names: Names) -> str:
        return linear_core(
            self, np.column_stack([self.weights.reshape(-1, self.bias.size).T, self.bias.ravel()])
        )

    def describe(self) -> list[str]:
        if not self.weights.any():
            answers = unscaled(FuzzyArray.from_outline(np.sort(self.bias)[None]), self.target_scaler)[0]
            return [f"Whatever the inputs, the answer is {'; '.join(cell_texts(answers.resample(2), 6))}."]
        return [
            f"A linear map between the ends of {self.cuts} cuts, with the variables scaled to 0..1.",
            "A slope is the change in a target's value when an input moves by one of its own units.",
        ]

    def weight_table(self, inputs: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        slopes = (
            self.weights.sum(axis=1).mean(axis=-1)
            * self.target_scaler.scale
            / self.input_scaler.scale[:, None]
        )
        pairs = pd.MultiIndex.from_product([inputs, targets], names=["from", "to"])
        return pairs.to_frame(index=False).assign(slope=slopes.ravel())

    def export(self, inputs: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        sources, outputs = end_names(inputs, self.cuts), end_names(targets, self.cuts)
        pairs = pd.MultiIndex.from_product([[*sources, "(bias)"], outputs], names=["from", "to"])
        return pairs.to_frame(index=False).assign(weight=np.append(self.weights, self.bias))


def check_linear_size(data: FuzzyData, cuts: int) -> None:
    count = len(data.input_names) * len(data.target_names) * (2 * cuts) ** 2
    if count > MOST_WEIGHTS:
        raise InputError(f"{cuts} cuts need {count:,} weights; the limit is {MOST_WEIGHTS:,}")


class FuzzyLinear(Trainer[FuzzyData]):
    """Baseline: least squares on the ends of the cuts."""

    name = "fuzzy-linear"
    task = "fuzzy"

    cuts: int = Field(DEFAULT_CUTS, ge=2, le=MOST_CUTS)
    """How many alpha-cuts stand for a fuzzy number."""
    ridge: Literal["auto"] | Annotated[float, Field(ge=0, le=1e6)] = "auto"
    """Penalty on squared weights, for each row. `auto` takes the least leave-one-out error; 0 is none."""

    def check(self, data: FuzzyData) -> None:
        check_linear_size(data, self.cuts)

    def fit(self, data: FuzzyData, rng: np.random.Generator, on_step: OnStep) -> Fit[LinearMap]:
        input_scaler, target_scaler = data.scalers()
        rows, ends = len(data), 2 * self.cuts
        y = scaled(data.targets(self.cuts), target_scaler).outline
        y_mean = y.mean(axis=0)
        y -= y_mean

        # A trapezoid's ends span four dimensions, however many cuts it has: the solve needs only those.
        means, bases, coordinates = [], [], []
        for column, offset, scale in zip(
            data.input_columns, input_scaler.offset, input_scaler.scale, strict=True
        ):
            outline = (column.at(self.cuts).outline - offset) / scale
            means.append(outline.mean(axis=0))
            spread, size, basis = thin_svd((outline - means[-1]) / np.sqrt(ends))
            bases.append(basis / np.sqrt(ends))
            coordinates.append(spread * size)
        spread, size, basis = thin_svd(np.hstack(coordinates))

        projected = np.tensordot(spread.T, y, 1)
        ridges = np.array(
            [
                _best_ridge(spread, size, y[:, target]) if self.ridge == "auto" else self.ridge
                for target in range(y.shape[1])
            ]
        )
        gains = size[:, None] / (size[:, None] ** 2 + rows * ridges)
        solution = np.tensordot(basis.T, gains[..., None] * projected, 1)
        pieces = np.split(solution, np.cumsum([len(own) for own in bases])[:-1])
        weights = np.stack([np.tensordot(own.T, piece, 1) for own, piece in zip(bases, pieces, strict=True)])

        fitted = np.tensordot(spread, (size[:, None] * gains)[..., None] * projected, 1)
        on_step(loss=float(np.mean((fitted - y) ** 2)))
        model = LinearMap(
            cuts=self.cuts,
            input_scaler=input_scaler,
            target_scaler=target_scaler,
            weights=weights,
            bias=y_mean - np.tensordot(np.array(means), weights),
            free=linear_parameters(data, self.cuts),
        )
        picked: list[JsonValue] = [float(f"{ridge:.2g}") for ridge in ridges]
        chosen = {"ridge": picked[0] if len(picked) == 1 else picked}
        return Fit(model, "solved", chosen if self.ridge == "auto" else {})


def thin_svd(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """The thin singular value decomposition, without the directions that hold only rounding."""
    left, size, right = np.linalg.svd(rows, full_matrices=False)
    kept = size > _NOISE * np.sqrt(len(rows))
    return left[:, kept], size[kept], right[kept]


def _best_ridge(spread: Floats, size: Floats, y: Floats) -> float:
    """The ridge of least leave-one-out error, which is residual / (1 - leverage) in closed form."""
    rows, projected, squares = len(y), spread.T @ y, spread**2
    errors = []
    for ridge in _RIDGES:
        kept = size**2 / (size**2 + rows * ridge)
        residual = y - spread @ (kept[:, None] * projected)
        freedom = np.maximum(1 - 1 / rows - squares @ kept, 1e-15)
        errors.append(np.einsum("ij,ij->i", residual, residual) @ freedom**-2)
    return float(_RIDGES[np.argmin(errors)])
