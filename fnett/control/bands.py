"""Error bands around a dynamic model's predictions."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.data.records import Records
from fnett.data.series.stability import SHORT_RUN
from fnett.data.splits import holdout
from fnett.errors import InputError
from fnett.interfaces.dynamic import Dynamic
from fnett.numerics.conformal import SCORED_LEVEL, Calibration
from fnett.options import Stored

_RUN_LENGTHS = (8, 64, 512, 4096)
_WHOLE_RUNS = 6  # from different rows, as an error that drifts is a single draw in each
_MOST_ROWS = 20_000  # which settle a 90% quantile well enough
_HELD_SHARE = 0.25
_MOST_OPTIMISM = 10.0  # beyond this a held-out run blew up, which tells nothing of the usual error
_FEWEST_ERRORS = 20
_EXACT_STEPS = 16
_TINY = 1e-12


class Forecast(NamedTuple):
    """(rows, outputs), scaled, and NaN in the warm-up."""

    outputs: Floats
    disagreement: Floats
    ahead: Ints
    """For each row, the steps since the last measurement that its prediction used."""


def forecast(model: Dynamic, records: Records, warmup: int | Ints, horizon: int | None = None) -> Forecast:
    """`Dynamic.simulate`, with what tells how far to trust it."""
    scaled = records.scaled(model.scaler)
    unknown = np.full(records.outputs.shape, np.nan)
    found = Forecast(unknown, unknown.copy(), np.ones(len(records), np.int64))
    model, passes = model.passes(records, warmup, horizon)
    for origins, done in passes:
        found.outputs[done] = model.run(scaled, origins)[done]
        found.disagreement[done] = model.disagreement(scaled, origins)[done]
        found.ahead[done] = done - origins[done] + 1
    return found


class Bands(Stored):
    """half width = factor(level) * size(steps ahead) * sqrt(1 + (disagreement / usual)^2 + beyond^2)

    `size` and the factor come from runs along the training rows, whose errors are first multiplied by how
    much larger they were on held-out rows. `beyond` is how far a signal lies outside its training range.
    """

    steps: Floats
    sizes: Floats
    """(len(steps), outputs): the scaled error that most runs stay under, that many steps ahead."""
    usual: Floats
    """(outputs,): the disagreement that nine rows in ten stayed under in training."""
    calibration: Calibration

    @classmethod
    def fitted(cls, model: Dynamic, records: Records, optimism: Floats, longest: int | None) -> Self:
        """`longest` bounds the runs, for a plant that has no free run."""
        sample = _sample(records)
        scaled, rows = sample.scaled(model.scaler), _scored_rows(model, sample)
        origins, found = np.arange(len(sample)), []
        for length, phase in _trial_runs(sample.typical_length, longest):
            origins[rows] = sample.runs(rows, length, phase).origins
            errors = np.abs(model.run(scaled, origins) - scaled.outputs)[rows] * optimism
            found.append((errors, model.disagreement(scaled, origins)[rows], rows - origins[rows] + 1))
        errors, disagreement, ahead = (np.concatenate(parts) for parts in zip(*found, strict=True))
        usual = np.maximum(np.quantile(disagreement, SCORED_LEVEL, axis=0), _TINY)
        errors /= np.hypot(1, disagreement / usual)
        steps, sizes = _growth(errors, ahead)
        calibration = Calibration.fitted(errors, _size_at(ahead, steps, sizes))
        return cls(steps=steps, sizes=sizes, usual=usual, calibration=calibration)

    def half_widths(self, model: Dynamic, records: Records, run: Forecast, level: float) -> Floats:
        """(rows, outputs), in original units."""
        scaler, inputs = model.scaler, model.inputs
        signals = np.hstack([scaler.apply(records.values)[:, :inputs], run.outputs])
        low, high = scaler.apply(scaler.low), scaler.apply(scaler.high)
        beyond = np.maximum(np.maximum(low - signals, signals - high), 0).max(axis=1, keepdims=True)
        doubt = np.sqrt(1 + (run.disagreement / self.usual) ** 2 + beyond**2)
        sizes = _size_at(run.ahead, self.steps, self.sizes)
        return np.asarray(self.calibration.factor(level) * sizes * doubt * scaler.scale[inputs:])


def optimism_of(
    model: Dynamic, records: Records, refit: Callable[[Records], Dynamic], longest: int | None
) -> Floats:
    """For each output, how much larger errors will be on new rows than on these.

    Held-out rows measure it, but a short record has few independent errors, and folds train on fewer rows.
    So it is averaged geometrically with what the model's size predicts, and never taken to be less than that.
    """
    sample = _sample(records)
    longest = longest if sample.inputs else SHORT_RUN
    measured = np.array(model.optimism) if model.optimism else _by_refit(model, sample, refit, longest)
    predicted = _by_size(model, sample, len(records), longest)
    measured = np.clip(np.nan_to_num(measured, nan=1.0), 1.0, _MOST_OPTIMISM)
    return np.maximum(predicted, np.sqrt(measured * predicted))


def _errors(model: Dynamic, records: Records, rows: Ints, longest: int | None) -> Floats:
    origins = np.arange(len(records))
    origins[rows] = records.runs(rows, longest).origins
    return (model.unscaled(model.run(records.scaled(model.scaler), origins)) - records.outputs)[rows]


def _by_refit(
    model: Dynamic, records: Records, refit: Callable[[Records], Dynamic], longest: int | None
) -> Floats:
    """The errors of a fit that leaves out the last rows, over the model's own there."""
    fitted, held = holdout(len(records), _HELD_SHARE, None, groups=records.groups)
    rows = np.intersect1d(_scored_rows(model, records), held)
    try:
        other = refit(records.take(fitted)) if len(rows) else model
    except InputError:  # too few rows to spare any
        other = model
    unseen, seen = (np.abs(_errors(each, records, rows, longest)).sum(axis=0) for each in (other, model))
    return np.asarray(unseen / (seen + _TINY * model.scaler.scale[model.inputs :]))


def _by_size(model: Dynamic, sample: Records, rows: int, longest: int | None) -> Floats:
    """sqrt(1 + 2 p / n), as in Akaike's final prediction error, for the p weights of one network.

    Neighbouring errors are alike, so n is the rows over 1 + 2 * the sum of their squared autocorrelations.
    """
    errors = _errors(model, sample, _scored_rows(model, sample), longest)
    count, lags = len(errors), len(errors) // 8
    sums = np.fft.irfft(np.abs(np.fft.rfft(errors, 2 * count, axis=0)) ** 2, axis=0)
    squares = np.sum((sums[1 : lags + 1] / (sums[0] + np.finfo(float).tiny)) ** 2, axis=0)
    independent = rows * model.outputs / (1 + 2 * np.maximum(squares - lags / count, 0))
    weights = (single.model if (single := model.single()) else model).parameters
    return np.asarray(np.minimum(np.sqrt(1 + 2 * weights / independent), np.sqrt(_MOST_OPTIMISM)))


def _trial_runs(stretch: int, longest: int | None) -> list[tuple[int, int]]:
    """The length and the phase of each pass along the records, as `Records.runs` takes them."""
    if longest:
        return [(longest, phase) for phase in range(longest)]
    whole = [(stretch, stretch * start // (2 * _WHOLE_RUNS)) for start in range(_WHOLE_RUNS)]
    return [(length, 0) for length in _RUN_LENGTHS if length < stretch] + whole


def _sample(records: Records) -> Records:
    return records.take(np.arange(max(len(records) - _MOST_ROWS, 0), len(records)))


def _scored_rows(model: Dynamic, records: Records) -> Ints:
    warmup = max(model.memory, records.default_warmup)
    return np.flatnonzero(records.ages >= min(warmup, int(records.ages.max() + 1) // 2))


def _growth(errors: Floats, ahead: Ints) -> tuple[Floats, Floats]:
    """The errors' quantile at each of the first steps ahead, and then in each octave, made never to fall."""
    from scipy.optimize import isotonic_regression

    octaves = np.minimum(ahead, _EXACT_STEPS + np.log2(np.maximum(ahead / _EXACT_STEPS, 1)).astype(np.int64))
    counts = np.bincount(octaves)
    kept = np.flatnonzero(counts >= min(_FEWEST_ERRORS, counts.max()))
    steps = np.array([np.median(ahead[octaves == octave]) for octave in kept])
    sizes = np.array([np.quantile(errors[octaves == octave], SCORED_LEVEL, axis=0) for octave in kept])
    rising = [isotonic_regression(column, weights=counts[kept]).x for column in sizes.T]
    return steps, np.maximum(np.column_stack(rising), _TINY)


def _size_at(ahead: Ints, steps: Floats, sizes: Floats) -> Floats:
    """Beyond the longest run, errors go on growing as in the last octaves, at most as a random walk's do."""
    logs, known = np.log(ahead), np.log(steps)
    inside = np.column_stack([np.interp(logs, known, column) for column in np.log(sizes).T])
    slopes = np.log(sizes[-1] / sizes[-3:][0]) / max(known[-1] - known[-3:][0], _TINY)
    return np.asarray(np.exp(inside + np.minimum(slopes, 0.5) * np.maximum(logs - known[-1], 0)[:, None]))
