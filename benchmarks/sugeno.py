"""Takagi-Sugeno models. Times are for one fit, and qualities are on rows that it did not see."""

import os
from pathlib import Path

import numpy as np

from benchmarks.rows import Peer, Row, timed
from benchmarks.tables import CLASSES, VALUES, predictor, summed, trained

SYNTHETIC_CLASSES = 9


def cross_validated(rows, fit):
    """The median time of `fit(X, y)`, which returns a predictor, and its mean accuracy over five folds."""
    from sklearn.datasets import make_classification
    from sklearn.model_selection import StratifiedKFold
    from sklearn.preprocessing import StandardScaler

    X, y = make_classification(
        rows,
        n_features=5,
        n_informative=5,
        n_redundant=0,
        n_classes=SYNTHETIC_CLASSES,
        class_sep=1.5,
        random_state=0,
    )
    times, accuracies = [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        scaled = StandardScaler().fit(X[train]).transform(X)
        seconds, predict = timed(lambda: fit(scaled[train], y[train]))  # noqa: B023
        times.append(seconds)
        accuracies.append(np.mean(predict(scaled[test]) == y[test]))
    return np.median(times), np.mean(accuracies)


def fnett_classifier(rows, **options):
    from fnett.data.rows import ClassData
    from fnett.families.sugeno.sugeno import SugenoForClasses
    from fnett.interfaces.trainer import unobserved

    SugenoForClasses().prepare()

    def fit(X, y):
        data = ClassData(X, y, tuple(map(str, range(SYNTHETIC_CLASSES))))
        model = SugenoForClasses(**options).fit(data, np.random.default_rng(0), unobserved).model
        return lambda X: model.classify(X).labels

    return cross_validated(rows, fit)


def grid_fnett():
    return fnett_classifier(900, rules="grid", sets=3)


def grid_highfis():
    from highfis import TSKClassifier

    options = {"n_mfs": 3, "mf_init": "grid", "rule_base": "cartesian", "epochs": 100, "batch_size": 128}
    return cross_validated(900, lambda X, y: TSKClassifier(**options, random_state=0).fit(X, y).predict)


def grid_anfis_toolbox():
    from anfis_toolbox import ANFISClassifier

    def fit(X, y):
        model = ANFISClassifier(n_mfs=3, learning_rate=0.01, epochs=100, batch_size=128, random_state=0)
        model.fit(X, y)
        return model.predict

    return cross_validated(900, fit)


def large_fnett():
    return fnett_classifier(20_000, rules=30)


def large_pytsk():
    import torch
    from pytsk.gradient_descent.antecedent import AntecedentGMF, antecedent_init_center
    from pytsk.gradient_descent.training import Wrapper
    from pytsk.gradient_descent.tsk import TSK

    def fit(X, y):
        torch.manual_seed(0)
        np.random.seed(0)  # noqa: NPY002
        centres = antecedent_init_center(X, n_rule=30, n_init=1)
        model = TSK(5, SYNTHETIC_CLASSES, 30, AntecedentGMF(5, 30, high_dim=True, init_center=centres))
        optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
        wrapper = Wrapper(model, optimiser, torch.nn.CrossEntropyLoss(), batch_size=512, epochs=10)
        wrapper.fit(X, y)
        return lambda X: wrapper.predict(X).argmax(axis=1)

    return cross_validated(20_000, fit)


def large_svc():
    from sklearn.svm import SVC

    return cross_validated(20_000, lambda X, y: SVC(C=10).fit(X, y).predict)


def on_jangs_task(fit):
    """The time of `fit(X, y)` on the first 500 rows, and its RMSE over the deviation of the last 500."""
    path = Path(os.environ.get("FNETT_DATA", "data")) / "mackey_glass_jang.csv"
    train, check = np.split(np.loadtxt(path, delimiter=",", skiprows=1), 2)
    seconds, predict = timed(lambda: fit(train[:, :4], train[:, 4]))
    errors = np.ravel(predict(check[:, :4])) - check[:, 4]
    return seconds, np.sqrt(np.mean(errors**2)) / check[:, 4].std()


def jang_fnett():
    from fnett.data.rows import RegressionData
    from fnett.families.sugeno.sugeno import SugenoForValues
    from fnett.interfaces.trainer import unobserved

    trainer, rng = SugenoForValues(rules="grid", sets=2), np.random.default_rng(0)
    trainer.prepare()
    return on_jangs_task(
        lambda X, y: trainer.fit(RegressionData(X, y[:, None]), rng, unobserved).model.predict
    )


def jang_anfis_toolbox():
    from anfis_toolbox import ANFISRegressor

    def fit(X, y):
        model = ANFISRegressor(
            n_mfs=2, mf_type="bell", optimizer="hybrid_adam", learning_rate=0.01, epochs=500, random_state=0
        )
        model.fit(X, y)
        return model.predict

    return on_jangs_task(fit)


def on_tables(tables, trainer):
    trainer.prepare()
    return summed(tables, lambda fold: predictor(trained(trainer, fold)))


def classes_fnett():
    from fnett.families.sugeno.sugeno import SugenoForClasses

    return on_tables(CLASSES, SugenoForClasses())


def classes_boosting():
    from sklearn.ensemble import HistGradientBoostingClassifier as Boosting

    return summed(CLASSES, lambda fold: Boosting(random_state=0).fit(fold.X, fold.y).predict)


def values_fnett():
    from fnett.families.sugeno.sugeno import SugenoForValues

    return on_tables(VALUES, SugenoForValues())


def values_boosting():
    from sklearn.ensemble import HistGradientBoostingRegressor as Boosting

    return summed(VALUES, lambda fold: Boosting(random_state=0).fit(fold.X, fold.y).predict)


def values_released():
    from fnett.estimators import SugenoRegressor

    return summed(VALUES, lambda fold: SugenoRegressor().fit(fold.X, fold.y).predict)


ROWS = (
    Row(
        "`sugeno`, summed over eight real tables of classes",
        "mean accuracy",
        classes_fnett,
        (Peer("scikit-learn's histogram gradient boosting", classes_boosting, 1),),
    ),
    Row(
        "`sugeno`, summed over four regression tables",
        "geometric mean of RMSE",
        values_fnett,
        (
            Peer("`sugeno` of 0.1.0", values_released, 3, "released"),
            Peer("scikit-learn's histogram gradient boosting", values_boosting),
        ),
    ),
    Row(
        "Sugeno, 243-rule grid, 900 rows",
        "accuracy",
        grid_fnett,
        (Peer("highfis", grid_highfis, 10), Peer("anfis-toolbox", grid_anfis_toolbox)),
    ),
    Row(
        "Sugeno, 30 rules, 20,000 rows",
        "accuracy",
        large_fnett,
        (Peer("scikit-pytsk", large_pytsk, 2), Peer("scikit-learn SVC", large_svc)),
    ),
    Row(
        "Jang's Mackey-Glass task, 16 rules",
        "nrmse",
        jang_fnett,
        (Peer("anfis-toolbox", jang_anfis_toolbox, 10),),
    ),
)
