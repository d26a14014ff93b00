"""What the default trainer must reach with no options."""

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from fnett.data.rows import ClassData, RegressionData
from fnett.data.splits import folds
from fnett.families.baselines.references import Svc
from fnett.families.sugeno.sugeno import SugenoForClasses, SugenoForValues
from fnett.families.sugeno.warp import Warp
from fnett.numerics.threads import using_cores
from tests.sugeno_cases import accuracy, classifier, fit, nrmse, regressor


def cross_validated(trainer, inputs, labels, shuffles):
    strata = pd.factorize(labels)[0]
    splits = [
        split
        for seed in range(shuffles)
        for split in folds(len(labels), 5, np.random.default_rng(seed), strata)
    ]
    return np.mean(
        [
            accuracy(classifier(inputs[train], labels[train], trainer), inputs[test], labels[test])
            for train, test in splits
        ]
    )


@pytest.mark.parametrize("name", ["iris", "wine", "flea_beetles.csv", "wheat_seeds.csv", "glass.csv"])
def test_it_is_within_a_point_of_svc(name, public_data):
    if name.endswith(".csv"):
        frame = pd.read_csv(public_data(name))
        inputs, labels = frame.iloc[:, :-1].to_numpy(float), frame.iloc[:, -1].to_numpy()
    else:
        inputs, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    assert (
        cross_validated(SugenoForClasses, inputs, labels, 4) >= cross_validated(Svc, inputs, labels, 4) - 0.01
    )


def test_dry_beans(public_data):
    frame = pd.read_csv(public_data("dry_bean.csv"))
    inputs, labels = frame.iloc[:, :-1].to_numpy(float), frame["Class"].to_numpy()
    # The figure is 0.931 give or take 0.001 over shuffles, and processors round differently.
    assert cross_validated(SugenoForClasses, inputs, labels, 1) > 0.928


def test_a_grid_with_far_more_coefficients_than_rows_still_generalises():
    inputs, labels = datasets.make_classification(
        900, 5, n_informative=5, n_redundant=0, n_classes=9, class_sep=1.5, random_state=0
    )
    assert cross_validated(partial(SugenoForClasses, rules="grid"), inputs, labels, 1) >= 0.76


def test_jangs_task(public_data):
    train, check = np.split(pd.read_csv(public_data("mackey_glass_jang.csv")).to_numpy(), 2)
    model = regressor(train[:, :4], train[:, 4], rules="grid", sets=2)
    assert (model.rules, model.parameters) == (16, 96)
    assert nrmse(model, check[:, :4], check[:, 4]) <= 0.007


def test_probabilities_are_near_the_true_ones():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(3000, 2))
    truth = 1 / (1 + np.exp(-2 * inputs[:, 0] * inputs[:, 1]))
    model = classifier(inputs[:1500], (rng.random(3000) < truth)[:1500])
    assert np.abs(model.probabilities(inputs[1500:])[:, 1] - truth[1500:]).mean() < 0.05


def test_random_labels_earn_no_confidence():
    rng = np.random.default_rng(1)
    model = classifier(rng.normal(size=(300, 10)), np.arange(300) % 2)
    assert model.probabilities(rng.normal(size=(1000, 10))).max(axis=1).mean() < 0.62


def test_it_finds_two_inputs_among_many_with_few_rules():
    inputs = np.random.default_rng(2).normal(size=(1600, 15))
    labels = inputs[:, 0] * inputs[:, 1] > 0
    model = classifier(inputs[:600], labels[:600])
    assert accuracy(model, inputs[600:], labels[600:]) > 0.93
    assert model.rules <= 16


def test_a_noisy_plane_gets_one_rule():
    inputs, targets = datasets.make_regression(400, 6, noise=5, random_state=0)
    chosen = fit(SugenoForValues(), RegressionData(inputs, targets[:, None])).chosen
    assert chosen["rules"] == 1


def test_each_of_several_targets_is_fitted_in_its_own_units():
    inputs = np.random.default_rng(3).uniform(-2, 2, (400, 2))
    targets = np.c_[1e6 * np.sin(inputs[:, 0]), 5 + 1e-3 * inputs.prod(axis=1)]
    errors = regressor(inputs[:300], targets[:300]).predict(inputs[300:]) - targets[300:]
    assert (np.sqrt(np.mean(errors**2, axis=0)) < 0.01 * targets.std(axis=0)).all()


def test_long_tails_are_drawn_in_and_other_columns_left_alone():
    normal = np.random.default_rng(4).normal(size=(500, 4))
    inputs = np.c_[np.exp(normal[:, 0]), -np.exp(normal[:, 1]), normal[:, 2], normal[:, 3] > 2]
    encoding = Warp.unskewed(inputs)
    assert (encoding.knees > 0).tolist() == [True, True, False, False]
    assert np.allclose(encoding.undo(encoding.apply(inputs)), inputs)
    assert Warp.unskewed(normal) is None


def test_skewed_inputs_cost_little_accuracy():
    inputs, labels = datasets.make_classification(1200, 6, n_informative=4, n_classes=3, random_state=0)
    plain, skewed = (
        accuracy(classifier(x[:700], labels[:700]), x[700:], labels[700:]) for x in (inputs, np.exp(inputs))
    )
    assert skewed > plain - 0.04


def test_a_threshold_and_a_logarithm_are_learned_as_curves_of_those_inputs_alone():
    rng = np.random.default_rng(5)
    inputs = rng.uniform(0.01, 1, (2000, 4))
    truth = 2.0 * (inputs[:, 0] > 0.6) + np.log(inputs[:, 1]) + inputs[:, 2]
    targets = truth + rng.normal(0, 0.5, 2000)
    curved, plain = (regressor(inputs[:1000], targets[:1000], rules=1, curves=on) for on in (True, False))
    assert [curve.column for curve in curved.curves] == [0, 1]
    assert not plain.curves
    assert nrmse(curved, inputs[1000:], truth[1000:]) < 0.5 * nrmse(plain, inputs[1000:], truth[1000:])


def test_class_weights_move_the_border_to_where_bayes_rule_puts_it():
    rng = np.random.default_rng(6)
    rare = rng.random(3000) < 0.1
    inputs, midway = rng.normal(2.0 * rare)[:, None], np.array([[1.0]])
    for weights, expected in ((None, 0.1), ("balanced", 0.5), ({"True": 27}, 0.75)):
        model = classifier(inputs, rare, class_weight=weights)
        assert model.probabilities(midway)[0, 1] == pytest.approx(expected, abs=0.07)


def test_groups_of_near_copies_earn_no_confidence():
    rng = np.random.default_rng(7)
    groups = np.arange(400) % 40
    inputs = rng.normal(size=(40, 5))[groups] + rng.normal(0, 0.02, (400, 5))
    data, others = ClassData.from_texts(inputs, groups % 2), rng.normal(size=(500, 5))
    fooled, grouped = (
        fit(SugenoForClasses(), replace(data, groups=given)).model.probabilities(others).max(axis=1).mean()
        for given in (None, groups)
    )
    assert grouped < 0.7 < 0.8 < fooled


def test_every_rule_is_the_strongest_on_some_training_row():
    inputs = np.random.default_rng(8).integers(2, size=(200, 2)).astype(float)
    model = classifier(inputs, inputs[:, 0] != inputs[:, 1], rules=12)
    assert 2 <= model.rules == len(np.unique(model.strongest_rules(inputs, 1)[0])) <= 4


def test_held_out_predictions_err_as_new_rows_do():
    rng = np.random.default_rng(9)
    inputs = rng.uniform(-2, 2, (2400, 3))
    targets = 50 + 10 * np.sin(inputs[:, :1] * inputs[:, 1:2]) + rng.normal(0, 3, (2400, 1))
    result = fit(SugenoForValues(), RegressionData(inputs[:400], targets[:400]))
    rows, predictions = result.held_out
    assert sorted(rows) == list(range(400))
    new = (result.model.predict(inputs[400:]) - targets[400:]).std()
    assert 0.95 * new < (predictions - targets[rows]).std() < 1.3 * new


@pytest.mark.parametrize(("rows", "rules"), [(200, "auto"), (23_000, 2)])
def test_the_count_of_cores_changes_no_bit(rows, rules):
    inputs, targets = datasets.make_friedman1(rows, 5, noise=1, random_state=0)
    alone = regressor(inputs, targets, rules=rules).predict(inputs)
    with using_cores(3):
        assert np.array_equal(regressor(inputs, targets, rules=rules).predict(inputs), alone)


def test_memory_stays_within_a_few_times_the_data():
    inputs, labels = datasets.make_classification(200_000, 10, n_informative=5, n_classes=3, random_state=0)
    data = ClassData.from_texts(inputs, labels)
    tracemalloc.start()
    try:
        fit(SugenoForClasses(rules=8), data).model.classify(inputs)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3 * inputs.nbytes
