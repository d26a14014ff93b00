"""Every trainer trains on awkward rows or says why not, and never gives NaN."""

import numpy as np
import pytest
from pydantic import ValidationError

from fnett.data.rows import ClassData, RegressionData
from fnett.errors import InputError
from fnett.families.baselines.references import Lda, Svc
from fnett.families.sugeno.sugeno import SugenoForClasses, SugenoForValues
from fnett.families.sugeno.sugeno_gd import DescentForClasses, DescentForValues
from tests.sugeno_cases import accuracy, classifier, nrmse, regressor

X = np.random.default_rng(0).normal(size=(60, 2))
X[:, 0] += np.sign(X[:, 0])
AWKWARD = {
    "a constant column": np.c_[X, np.full(60, 0.1)],
    "equal columns": np.c_[X, X[:, 0]],
    "values near 1e9": X + 1e9,
    "tiny and huge units": X * [1e-30, 1e30],
    "an outlier": np.c_[X, np.r_[1e12, X[1:, 1]]],
    "a rare flag": np.c_[X, np.arange(60) == 5],
}
CLASSIFIERS = [(SugenoForClasses, {}), (SugenoForClasses, {"sets": 2}), (DescentForClasses, {})]
REGRESSORS = [(SugenoForValues, {}), (SugenoForValues, {"sets": 2}), (DescentForValues, {})]


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize(("trainer", "options"), [*CLASSIFIERS, (Svc, {}), (Lda, {})])
def test_classes(case, trainer, options):
    assert (
        accuracy(classifier(AWKWARD[case], X[:, 0] > 0, trainer, **options), AWKWARD[case], X[:, 0] > 0)
        > 0.95
    )


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize(("trainer", "options"), REGRESSORS)
def test_values(case, trainer, options):
    assert nrmse(regressor(AWKWARD[case], X[:, 0], trainer, **options), AWKWARD[case], X[:, 0]) < 0.1


@pytest.mark.parametrize("rows", [2, 3, 6])
@pytest.mark.parametrize(("trainer", "options"), CLASSIFIERS)
def test_classes_of_one_row_are_learned(rows, trainer, options):
    inputs, labels = np.c_[np.arange(rows), np.arange(rows) % 2].astype(float), np.arange(rows)
    assert accuracy(classifier(inputs, labels, trainer, **options), inputs, labels) == 1


@pytest.mark.parametrize(("trainer", "options"), REGRESSORS)
def test_one_row_or_a_constant_target_gives_that_value(trainer, options):
    for rows in (1, 2, 20):
        assert np.allclose(regressor(X[:rows], np.full(rows, 7.0), trainer, **options).predict(X), 7)


@pytest.mark.parametrize(("trainer", "options"), CLASSIFIERS)
def test_rows_that_are_all_alike_give_the_classes_shares(trainer, options):
    model = classifier(np.ones((40, 2)), np.arange(40) < 10, trainer, **options)
    assert np.allclose(model.probabilities(np.ones((1, 2))), [0.75, 0.25], atol=0.08)


def test_sixty_inputs_and_more_parameters_than_rows():
    inputs = np.random.default_rng(1).normal(size=(240, 60)) + np.arange(240)[:, None] % 2
    model = classifier(inputs[:40], np.arange(40) % 2)
    assert model.parameters > 40
    assert accuracy(model, inputs[40:], np.arange(200) % 2) > 0.95


def test_far_rows_get_a_defined_answer():
    far = np.array([[500.0, 500], [-1e99, 1e99]])
    assert np.allclose(classifier(X, X[:, 0] > 0).probabilities(far).sum(axis=1), 1)
    assert np.isfinite(regressor(X, X.prod(axis=1)).predict(far)).all()


@pytest.mark.parametrize("trainer", [SugenoForValues, DescentForValues])
def test_each_input_may_have_its_own_count_of_sets(trainer):
    assert regressor(AWKWARD["equal columns"], X[:, 1], trainer, sets=[2, 4, 3]).rules == 24


@pytest.mark.parametrize(
    ("trainer", "inputs", "message"),
    [
        (SugenoForValues(rules="grid"), 13, "1,594,323 rules.*`rules: auto`"),
        (DescentForValues(), 13, "1,594,323 rules.*`rules: auto`"),
        (DescentForValues(), 10_000, r"about 10\^4771 rules"),
        (DescentForValues(sets=[2, 2]), 3, "2 counts for 3 inputs"),
        (SugenoForValues(rules=51), 3, "more than the 50 rows"),
        (SugenoForValues(rules=50), 50_000, "2,500,050 coefficients"),
    ],
)
def test_impossible_sizes_are_refused_before_training(trainer, inputs, message):
    with pytest.raises(InputError, match=message):
        trainer.check(RegressionData(np.zeros((50, inputs)), np.zeros((50, 1))))


def test_sets_do_not_go_with_a_count_of_rules():
    with pytest.raises(ValidationError, match="makes a grid"):
        SugenoForValues(rules=4, sets=2)


@pytest.mark.parametrize(
    ("trainer", "labels", "message"),
    [
        (SugenoForClasses(), np.zeros(5), "only one class"),
        (Svc(), np.arange(1001), "task: regress"),
        (Lda(), np.arange(3), "two rows that differ"),
    ],
)
def test_targets_that_are_no_classes_are_refused(trainer, labels, message):
    with pytest.raises(InputError, match=message):
        trainer.check(ClassData.from_texts(labels[:, None].astype(float), labels))


def test_a_model_whose_arrays_disagree_is_refused():
    model = regressor(X, X[:, 0], rules=3)
    with pytest.raises(ValidationError, match="do not agree"):
        type(model)(**dict(model) | {"consequents": model.consequents[:, :2]})
