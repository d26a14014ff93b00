import numpy as np
import pandas as pd
import pytest

import fnett as api
from fnett.data.rows import RegressionData
from fnett.errors import InputError
from fnett.families.baselines.simple import Linear
from fnett.interfaces.trainer import Fit, HeldOut, unobserved
from fnett.numerics.conformal import Calibration
from fnett.tasks.bands import _ridge, cross_predictions
from fnett.tasks.regress import RegressTask
from tests.conftest import read_output


def line(rows):
    return Linear().fit(rows, None, unobserved).model


def bands_of(data, fit=None, refit=line):
    task = RegressTask(inputs=("x",), targets=("y",))
    return task.calibrated(fit or Fit(line(data)), data, refit).bands


def funnel(rng, count, features=2):
    """The noise grows tenfold along the first input."""
    x = rng.uniform(0, 1, (count, features))
    return RegressionData(x, x[:, -1:] + (0.1 + 0.9 * x[:, :1]) * rng.normal(size=(count, 1)))


def inside(bands, model, new, level=0.9):
    low, high = bands.around(new.inputs, model.predict(new.inputs), level)
    return ((low <= new.targets) & (new.targets <= high))[:, 0]


def test_the_factor_is_the_conformal_order_statistic():
    calibration = Calibration.fitted(-np.arange(1.0, 20)[:, None], 2.0)
    assert calibration.factor(0.9) == pytest.approx([18 / 2])
    with pytest.raises(InputError, match=r"19 held-out rows.*the most is 0\.95"):
        calibration.factor(0.99)


def test_left_out_sizes_are_those_of_fits_without_the_row(monkeypatch):
    monkeypatch.setattr("fnett.tasks.bands._PENALTIES", [3.0])
    terms, values = np.split(np.random.default_rng(0).normal(size=(12, 5)), [3], axis=1)
    left_out = _ridge(terms - terms.mean(axis=0), values)[1]
    weights = _ridge(terms[1:] - terms[1:].mean(axis=0), values[1:])[0]
    assert left_out[0] == pytest.approx((terms[0] - terms[1:].mean(axis=0)) @ weights[:-1] + weights[-1])


@pytest.mark.parametrize(("rows", "features"), [(60, 2), (150, 20)])
def test_coverage_is_the_level_on_average_over_small_tables(rows, features):
    rng, shares = np.random.default_rng(0), []
    for _ in range(40):
        data = funnel(rng, rows, features)
        shares.append(inside(bands_of(data), line(data), funnel(rng, 300, features)).mean())
    assert 0.885 < np.mean(shares) < 0.935


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_quiet_and_noisy_rows_are_covered_alike(level):
    """A band of one width would be off by 0.1 to 0.35."""
    rng = np.random.default_rng(0)
    data, new = funnel(rng, 2000), funnel(rng, 20_500)
    covered = inside(bands_of(data), line(data), new, level)
    for part in (new.inputs[:, 0] < 0.25, new.inputs[:, 0] > 0.75):
        assert covered[part].mean() == pytest.approx(level, abs=0.07)


def test_bands_widen_in_a_hole_and_beyond_the_rows():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 2, (400, 1)) * rng.choice([-1, 1], (400, 1))
    data = RegressionData(x, x + rng.normal(0, 0.1, x.shape))
    asked = np.array([[1.5], [0.0], [3.0], [6.0]])
    low, high = bands_of(data).around(asked, asked, 0.9)
    among, hole, beyond, far = (high - low)[:, 0]
    assert among == pytest.approx(2 * 1.645 * 0.1, rel=0.2)
    assert 2 * among < min(hole, beyond) and 2 * beyond < far


def test_a_trainer_that_hands_over_held_out_predictions_is_not_fitted_again():
    data = funnel(np.random.default_rng(0), 50)
    fit = Fit(line(data), held_out=HeldOut(np.arange(50), data.targets + 7))
    low, high = bands_of(data, fit, refit=None).around(data.inputs, data.targets, 0.9)
    assert high - low == pytest.approx(np.full((50, 1), 14))


def test_no_group_is_on_both_sides_of_the_fits_that_calibrate():
    groups = np.arange(60) // 6

    def overlap(rows, inputs):
        return np.isin(inputs, rows.inputs).astype(float)

    data = RegressionData(groups[:, None] * 1.0, np.zeros((60, 1)), groups=groups)
    rows, seen = cross_predictions(data, overlap, np.random.default_rng(0))
    assert sorted(rows) == list(range(60)) and not seen.any()


def test_predict_adds_the_bands_that_are_scored(fnett):
    data = funnel(np.random.default_rng(0), 300)
    rows = pd.DataFrame(np.hstack([data.inputs, data.targets]), columns=["a", "b", "y"]).assign(same=3.0)
    rows[:200].to_csv("train.csv", index=False)
    rows[200:].to_csv("test.csv", index=False)
    spec = {
        "task": "regress",
        "data": {"file": "train.csv", "targets": ["y", "same"]},
        "trainers": ["linear"],
    }
    (scores,) = api.run(spec | {"split": {"test": {"file": "test.csv"}}}, out="out").itertuples()
    found = read_output(fnett("predict", "out", "test.csv", "--interval", 0.9))
    assert list(found) == ["y", "y_lo", "y_hi", "same", "same_lo", "same_hi"]
    covered = rows["y"][200:].reset_index(drop=True).between(found["y_lo"], found["y_hi"]).mean()
    assert scores.test_interval_coverage == pytest.approx((covered + 1) / 2)
    assert scores.test_interval_width == pytest.approx((found["y_hi"] - found["y_lo"]).mean() / 2)
    assert "too few" in fnett("predict", "out", "test.csv", "--interval", 0.999, status=2).stderr


def test_a_model_without_bands_says_so(fnett):
    pd.DataFrame({"x": [1, 3, 2, 5], "y": [2, 6, 4, 9]}).to_csv("t.csv", index=False)
    api.run({"task": "regress", "data": {"file": "t.csv", "target": "y"}, "trainers": ["linear"]}, out="out")
    assert "no error bands" in fnett("predict", "out", "t.csv", "--interval", 0.9, status=2).stderr
