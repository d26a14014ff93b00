import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import fnett as api
from fnett.estimators import (
    SOM,
    FuzzyNetRegressor,
    NARXRegressor,
    PruningSOM,
    RulesClassifier,
    RulesRegressor,
    SugenoClassifier,
    SugenoRegressor,
)
from tests import samples


@parametrize_with_checks(
    [
        SugenoClassifier(),
        SugenoRegressor(),
        RulesClassifier(rules=3),
        RulesRegressor(rules=3),
        PruningSOM(),
        SOM(),
    ]
)
def test_scikit_learn_accepts(estimator, check):
    check(estimator)


def test_a_classifier_in_a_pipeline_in_a_search():
    X, y = load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), SugenoClassifier())
    search = GridSearchCV(pipeline, {"sugenoclassifier__rules": np.arange(2, 4)}, cv=3).fit(X, y)
    assert search.best_score_ > 0.93
    assert "petal" in search.best_estimator_[-1].describe()


def test_maps_in_a_pipeline_and_in_a_search():
    X, y = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9], [9, 9]], random_state=0)
    assert adjusted_rand_score(y, make_pipeline(StandardScaler(), PruningSOM()).fit_predict(X)) == 1
    assert GridSearchCV(SOM(), {"shape": [(1, 2), (4, 4)]}, cv=3).fit(X).best_params_ == {"shape": (4, 4)}


def test_an_estimator_is_the_model_that_a_run_with_its_seed_trains(tmp_path):
    rows = samples.table("regress")
    api.run(samples.spec("regress", split={}, seeds=[5]), data=rows, out=tmp_path)
    estimator = SugenoRegressor(random_state=5).fit(rows[["x", "z"]], rows["y"])
    np.testing.assert_array_equal(estimator.predict(rows[["x", "z"]]), api.load(tmp_path).predict(rows)["y"])


@pytest.mark.parametrize("estimator", [SugenoRegressor(), RulesRegressor()])
def test_a_regressor_describes_each_target_by_the_columns_names(estimator):
    rows = samples.table("regress")
    text = estimator.fit(rows[["x", "z"]].add_suffix("_cm"), rows[["y", "z"]]).describe()
    assert all(name in text for name in ("x_cm", "z_cm", "y0", "y1"))


@pytest.mark.parametrize("estimator", [SOM(shape=(2, 2)), FuzzyNetRegressor(hidden=(2,), epochs=5)])
def test_a_weight_in_a_score_counts_like_repeats_of_its_row(estimator):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(30, 2)), rng.normal(size=30), rng.integers(4, size=30)
    weighted = estimator.fit(X, y).score(X, y, sample_weight=weights)
    assert weighted == pytest.approx(estimator.score(X.repeat(weights, axis=0), y.repeat(weights)))
    assert weighted != pytest.approx(estimator.score(X, y))


def test_bad_parameters_are_named():
    with pytest.raises(TypeError, match="rule"):
        SugenoRegressor(rule=3)
    with pytest.raises(ValueError, match="SugenoRegressor: rules: should be"):
        SugenoRegressor(rules=-1).fit(np.eye(3), np.ones(3))


def test_a_fuzzy_network_is_searched_over_fuzzy_rows():
    x = np.random.default_rng(0).uniform(0, 1, (40, 2))
    X = api.FuzzyArray.triangle(x - 0.1, x, x + 0.2)
    y = X[:, 0] * 2 - X[:, 1] ** 3
    search = GridSearchCV(FuzzyNetRegressor(), {"hidden": [(2,), (4,)]}, cv=KFold(2)).fit(X, y)
    assert -1e-3 < search.best_score_ < 0
    assert search.predict(X).shape == search.predict(x).shape == (40,)
    np.testing.assert_allclose(search.predict(X).outline, y.outline, atol=0.1)


def test_narx_is_searched_in_time_order_and_runs_free():
    rows = samples.table("identify")
    X, y = rows[["x"]], rows["y"]
    search = GridSearchCV(NARXRegressor(networks=2), {"lags": [1, 2]}, cv=TimeSeriesSplit(2)).fit(X, y)
    assert search.best_params_ == {"lags": 2}
    assert search.best_score_ > 0.99
    model = clone(search.best_estimator_).fit(X, y)
    np.testing.assert_allclose(model.predict(X, y_initial=y[:5]), y, atol=0.1)
    np.testing.assert_allclose(model.predict(X)[20:], y[20:], atol=0.1)
    spoilt, early = y.where(y.index < len(y) - 5, 99), y.index < len(y) - 5
    assert model.score(X, spoilt, sample_weight=early) > 0.99 > model.score(X, spoilt)
