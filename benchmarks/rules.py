"""Readable rules on the real tables, beside the packages that also give readable models."""

import numpy as np

from benchmarks.rows import Peer, Row
from benchmarks.tables import CLASSES, VALUES, predictor, summed, trained


def fnett_rules(tables, count=5):
    from fnett.families.rules.trainers import ClassRules, ValueRules

    trainer, conditions = (ClassRules if tables[0] in CLASSES else ValueRules)(), []
    trainer.prepare()

    def fit(fold):
        model = trained(trainer, fold)
        conditions.append(len(model.rules.rule))
        return predictor(model)

    seconds, score = summed(tables, fit, count)
    return seconds, (score, np.mean(conditions))


def figs(tables, splits):
    from imodels import FIGSClassifier, FIGSRegressor

    conditions = []

    def fit(fold):
        model = (FIGSClassifier if tables[0] in CLASSES else FIGSRegressor)(max_rules=splits, random_state=0)
        conditions.append(model.fit(fold.X, fold.y).complexity_)
        return model.predict

    seconds, score = summed(tables, fit)
    return seconds, (score, np.mean(conditions))


def classes_fnett():
    return fnett_rules(CLASSES)


def classes_figs():
    return figs(CLASSES, 12)


def classes_figs_larger():
    return figs(CLASSES, 25)


def values_fnett():
    return fnett_rules(VALUES)


def values_figs():
    return figs(VALUES, 12)


def values_figs_larger():
    return figs(VALUES, 25)


def titanic_fnett():
    return fnett_rules(("titanic",), 1)


def titanic_ebm():
    from interpret.glassbox import ExplainableBoostingClassifier

    return summed(("titanic",), lambda fold: ExplainableBoostingClassifier().fit(fold.X, fold.y).predict, 1)


def concrete_fnett():
    return fnett_rules(("concrete",), 1)


def concrete_ebm():
    from interpret.glassbox import ExplainableBoostingRegressor

    return summed(("concrete",), lambda fold: ExplainableBoostingRegressor().fit(fold.X, fold.y).predict, 1)


def _figs(usual, larger):
    return Peer("FIGS", usual, None, "readable"), Peer("FIGS, 25 splits", larger, None, "readable")


# EBM takes minutes on most of the tables, so it meets one fold of two of the smaller ones.
ROWS = (
    Row(
        "`rules`, eight tables",
        "accuracy, conditions",
        classes_fnett,
        _figs(classes_figs, classes_figs_larger),
    ),
    Row("`rules`, four tables", "RMSE, conditions", values_fnett, _figs(values_figs, values_figs_larger)),
    Row("`rules`, a fold of titanic", "accuracy", titanic_fnett, (Peer("EBM", titanic_ebm, 20, "readable"),)),
    Row("`rules`, a fold of concrete", "RMSE", concrete_fnett, (Peer("EBM", concrete_ebm, 20, "readable"),)),
)
