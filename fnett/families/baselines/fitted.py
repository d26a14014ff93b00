"""Fitted scikit-learn estimators behind fnett's interfaces. They are scored and not saved."""

from typing import Any

import numpy as np

from fnett.arrays import Floats
from fnett.data.rows import EncodedRows
from fnett.data.scaling import Scaler
from fnett.interfaces.clusterer import Assignment, Clusterer
from fnett.interfaces.model import Model
from fnett.interfaces.predictors import Classifier, Decisions, Regressor

_LEARNED = ("support_vectors_", "dual_coef_", "coef_", "intercept_", "cluster_centers_", "means_")


def input_scaler(data: EncodedRows, standardise: bool = True) -> Scaler:
    """Numbers go to mean 0 and deviation 1. Indicators stay 0 or 1, lest a rare category outweigh them."""
    scaler = Scaler.standard(data.inputs)
    kept = np.array([feature.is_indicator or not standardise for feature in data.features])
    return scaler.model_copy(
        update={"offset": np.where(kept, 0.0, scaler.offset), "scale": np.where(kept, 1.0, scaler.scale)}
    )


class _Fitted(Model):
    scaler: Scaler
    estimator: Any

    @property
    def parameters(self) -> int:
        """Its coefficients and support vectors, or the nodes of its trees. 0 where those are not public."""
        parts = np.ravel(np.array(list(getattr(self.estimator, "estimators_", ())), dtype=object))
        trees = [part.tree_ for part in (self.estimator, *parts) if hasattr(part, "tree_")]
        arrays = [getattr(self.estimator, name, ()) for name in _LEARNED]
        arrays += getattr(self.estimator, "coefs_", []) + getattr(self.estimator, "intercepts_", [])
        return sum(int(np.size(array)) for array in arrays) + sum(int(tree.node_count) for tree in trees)


class FittedClassifier(_Fitted, Classifier):
    def classify(self, inputs: Floats) -> Decisions:
        scaled = self.scaler.apply(inputs)
        labels = self.estimator.predict(scaled)
        if hasattr(self.estimator, "predict_proba"):
            return Decisions(labels, self.estimator.predict_proba(scaled))
        if not hasattr(self.estimator, "decision_function"):
            return Decisions(labels)
        margins = self.estimator.decision_function(scaled)
        return Decisions(
            labels, margins=np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        )


class FittedRegressor(_Fitted, Regressor):
    def predict(self, inputs: Floats) -> Floats:
        return np.reshape(self.estimator.predict(self.scaler.apply(inputs)), (len(inputs), -1))


class FittedClusterer(_Fitted, Clusterer):
    def assign(self, inputs: Floats) -> Assignment:
        return Assignment(np.asarray(self.estimator.predict(self.scaler.apply(inputs))), {}, {})
