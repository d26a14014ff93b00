"""The names that a trainer from outside the package needs. See docs/own-trainers.md."""

from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.records import Records
from fnett.data.rows import ClassData, Points, RegressionData
from fnett.data.scaling import Scaler
from fnett.data.splits import folds, holdout
from fnett.interfaces.clusterer import Assignment, Clusterer
from fnett.interfaces.dynamic import Dynamic
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.interfaces.model import Exhibit, Names
from fnett.interfaces.predictors import Classifier, Decisions, Regressor
from fnett.interfaces.trainer import Fit, OnStep, Trainer

__all__ = [
    "Assignment",
    "ClassData",
    "Classifier",
    "Clusterer",
    "Decisions",
    "Dynamic",
    "Exhibit",
    "Fit",
    "FuzzyData",
    "FuzzyMap",
    "Names",
    "OnStep",
    "Points",
    "Records",
    "RegressionData",
    "Regressor",
    "Scaler",
    "Trainer",
    "folds",
    "holdout",
]
