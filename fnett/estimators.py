"""The default trainers as scikit-learn estimators. Their parameters are the trainers' options."""

import inspect
import numbers
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from fnett.arrays import Floats, Ints
from fnett.data.features import numeric_features
from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.records import Records
from fnett.data.rows import ClassData, Points, RegressionData
from fnett.errors import InputError
from fnett.experiment.document import checked
from fnett.families.fuzzynet.fuzzy_lm import FuzzyLM
from fnett.families.recurrent.narx import Narx
from fnett.families.rules.trainers import ClassRules, ValueRules
from fnett.families.som.psom import Psom
from fnett.families.som.som import Som
from fnett.families.sugeno.sugeno import SugenoForClasses, SugenoForValues
from fnett.fuzzy import FuzzyArray
from fnett.interfaces.model import Names
from fnett.interfaces.trainer import Data, Trainer, unobserved
from fnett.numerics.threads import using_cores
from fnett.tasks.fuzzy import fuzzy_errors

__all__ = [
    "SOM",
    "FuzzyNetRegressor",
    "NARXRegressor",
    "PruningSOM",
    "RulesClassifier",
    "RulesRegressor",
    "SugenoClassifier",
    "SugenoRegressor",
]


class _Estimator(BaseEstimator):
    """After `fit`, `model_` is the trained model and `chosen_` what the trainer picked from the rows."""

    _trainer: ClassVar[type[Trainer[Any]]]
    random_state: Any

    def __init_subclass__(cls, trainer: type[Trainer[Any]] | None = None, **more: Any) -> None:
        """scikit-learn reads parameters from the signature of `__init__`, so one is made from the options."""
        if trainer is not None:
            defaults = {name: field.default for name, field in trainer.model_fields.items()} | {
                "random_state": 0
            }

            def __init__(self: Any, **options: Any) -> None:
                signature.bind(self, **options)
                vars(self).update(defaults | options)

            keyword = inspect.Parameter.KEYWORD_ONLY
            signature = inspect.Signature(
                [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
                + [inspect.Parameter(name, keyword, default=default) for name, default in defaults.items()]
            )
            vars(__init__)["__signature__"] = signature
            cls._trainer, cls.__init__ = trainer, __init__  # type: ignore[method-assign]
        super().__init_subclass__(**more)

    def _train(self, data: Data, **respelt: Any) -> None:
        options = {name: getattr(self, name) for name in self._trainer.model_fields}
        trainer = checked(self._trainer, options | respelt, type(self).__name__)
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        trainer.check(data)
        trainer.prepare()
        # BLAS gets one thread, as in a run, so that the same seed gives the same model. The fit takes the
        # cores that BLAS had, and so keeps to the limit that joblib sets in its workers.
        with threadpool_limits(1) as limits, using_cores(limits.get_original_num_threads().get("blas") or 1):
            fit = trainer.fit(data, np.random.default_rng(int(seed)), unobserved)
        self.model_: Any = fit.model
        self.chosen_ = dict(fit.chosen)

    def _rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=float, order="C", reset=False))

    def _described(self, targets: Sequence[str]) -> str:
        inputs = getattr(self, "feature_names_in_", (f"x{index}" for index in range(self.n_features_in_)))
        return "\n".join(self.model_.show(Names(numeric_features(inputs), targets)).lines)


class _Regressor(RegressorMixin, _Estimator):
    """One target or several. Predictions have as many dimensions as the `y` that was fitted."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _training_rows(self, X: ArrayLike, y: ArrayLike, **limits: Any) -> tuple[Floats, Floats]:
        inputs, targets = validate_data(
            self, X, y, dtype=float, order="C", multi_output=True, y_numeric=True, **limits
        )
        self._flat, self._targets = targets.ndim == 1, targets.size // len(inputs)
        return inputs, np.asarray(targets, dtype=float).reshape(len(inputs), -1)

    def _shaped(self, outputs: Any) -> Any:
        return outputs[:, 0] if self._flat else outputs


class _RuleClassifier(ClassifierMixin, _Estimator):
    class_weight: Any

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, classes = validate_data(self, X, y, dtype=float, order="C")
        check_classification_targets(classes)
        self.classes_, labels = np.unique(classes, return_inverse=True)
        weights = self.class_weight
        if isinstance(weights, Mapping):  # a trainer knows classes by their names
            weights = {str(label): weight for label, weight in weights.items()}
        self._train(ClassData(inputs, labels, tuple(map(str, self.classes_))), class_weight=weights)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        rows = self._rows(X)
        return np.asarray(self.model_.classify(rows).probabilities)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        rows = self._rows(X)
        return np.asarray(self.classes_[self.model_.classify(rows).labels])

    def describe(self) -> str:
        """The rules in words."""
        check_is_fitted(self)
        return self._described(["class"])


class _RuleRegressor(_Regressor):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._train(RegressionData(*self._training_rows(X, y)))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        rows = self._rows(X)
        return np.asarray(self._shaped(self.model_.predict(rows)))

    def describe(self) -> str:
        """The rules in words."""
        check_is_fitted(self)
        return self._described(["y"] if self._flat else [f"y{index}" for index in range(self._targets)])


class SugenoClassifier(_RuleClassifier, trainer=SugenoForClasses):
    """Takagi-Sugeno rules for classes. `fnett trainers sugeno` explains the parameters."""


class SugenoRegressor(_RuleRegressor, trainer=SugenoForValues):
    """Takagi-Sugeno rules for measured targets. `fnett trainers sugeno` explains the parameters."""


class RulesClassifier(_RuleClassifier, trainer=ClassRules):
    """A short list of rules that add points to classes. `fnett trainers rules` explains the parameters."""


class RulesRegressor(_RuleRegressor, trainer=ValueRules):
    """A short list of rules that add points to the value. `fnett trainers rules` explains the parameters."""


class _Map(_Estimator):
    """`labels_` are what `predict` gives the training rows, and `cluster_centers_` are the units."""

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        rows = validate_data(self, X, dtype=float, order="C")
        self._train(Points(rows))
        self.cluster_centers_ = self.model_.centres
        self.labels_ = self._labels(rows)
        return self

    def fit_predict(self, X: ArrayLike, y: None = None) -> Ints:
        return np.asarray(self.fit(X).labels_)

    def predict(self, X: ArrayLike) -> Ints:
        return self._labels(self._rows(X))

    def _labels(self, rows: Floats) -> Ints:
        return np.asarray(self.model_.locate(rows)[0][0])

    def score(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the quantization error."""
        rows = self._rows(X)
        return -float(np.average(self.model_.locate(rows)[1], weights=_weights(sample_weight, rows)))


class PruningSOM(ClusterMixin, _Map, trainer=Psom):
    """A chain of units that finds the clusters. `fnett trainers psom` explains the parameters.

    It predicts clusters. A curved one has several `cluster_centers_`: see `model_.unit_clusters`.
    """

    def _labels(self, rows: Floats) -> Ints:
        return np.asarray(self.model_.assign(rows).clusters)


class SOM(_Map, trainer=Som):
    """Kohonen's map, whose units tile the data. `fnett trainers som` explains the parameters."""


class FuzzyNetRegressor(_Regressor, trainer=FuzzyLM):
    """A network on fuzzy numbers. `fnett trainers fuzzy-lm` explains the parameters.

    `X` and `y` are each a `FuzzyArray` or crisp numbers, and predictions are a `FuzzyArray`.
    """

    def fit(self, X: FuzzyArray | ArrayLike, y: FuzzyArray | ArrayLike) -> Self:
        self._training_rows(_values(X), _values(y))
        targets = _fuzzy(y)
        self._train(FuzzyData.from_arrays(_fuzzy(X), targets[:, None] if self._flat else targets))
        return self

    def predict(self, X: FuzzyArray | ArrayLike) -> FuzzyArray:
        self._rows(_values(X))
        outputs: FuzzyArray = self._shaped(self.model_.predict(_fuzzy(X)))
        return outputs

    def score(
        self, X: FuzzyArray | ArrayLike, y: FuzzyArray | ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Minus `mse_alpha`."""
        predicted, true = self.predict(X), _fuzzy(y)
        if self._flat:
            predicted, true = predicted[:, None], true[:, None]
        # The score is a mean over rows, so rows of equal weight can be scored together.
        weights = _weights(sample_weight, _values(X))
        alike = [weights == weight for weight in np.unique(weights)]
        errors = [fuzzy_errors(predicted[rows], true[rows], self.model_.target_scaler) for rows in alike]
        return -float(
            np.average([of["mse_alpha"] for of in errors], weights=[weights[rows].sum() for rows in alike])
        )


def _weights(sample_weight: ArrayLike | None, rows: Any) -> Floats:
    if sample_weight is None:
        return np.ones(len(rows))
    check_consistent_length(rows, sample_weight)
    return np.asarray(check_array(sample_weight, ensure_2d=False, dtype=float))


def _values(given: FuzzyArray | ArrayLike) -> ArrayLike:
    return given.value if isinstance(given, FuzzyArray) else given


def _fuzzy(given: FuzzyArray | ArrayLike) -> FuzzyArray:
    return given if isinstance(given, FuzzyArray) else FuzzyArray.crisp(given, cuts=2)


class NARXRegressor(_Regressor, trainer=Narx):
    """A dynamic system from rows in time order. `fnett trainers narx` explains the parameters.

    Cross-validate it with `TimeSeriesSplit`. `warmup_` is the count of measured outputs that set its state.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, outputs = self._training_rows(X, y, ensure_min_features=0)
        self._train(Records.of(inputs, outputs))
        self.warmup_ = self.model_.memory
        return self

    def predict(self, X: ArrayLike, y_initial: ArrayLike | None = None) -> Floats:
        """A free run. `y_initial` has the outputs of the first rows, which come back unchanged."""
        check_is_fitted(self)
        inputs = validate_data(self, X, dtype=float, reset=False, ensure_min_features=0)
        outputs = np.tile(self.model_.scaler.offset[inputs.shape[1] :], (len(inputs), 1))
        warmup = 0
        if y_initial is not None:
            initial = check_array(y_initial, ensure_2d=False, dtype=float, ensure_min_samples=0)
            warmup = len(initial)
            if warmup > len(inputs):
                raise InputError(f"y_initial has {warmup} rows, more than the {len(inputs)} of X")
            outputs[:warmup] = initial.reshape(warmup, outputs.shape[1])
        outputs[warmup:] = self.model_.simulate(Records.of(inputs, outputs), warmup)[warmup:]
        return np.asarray(self._shaped(outputs))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² in free run, after the same warm-up that a spec's test rows get."""
        check_consistent_length(X, y)
        measured = np.asarray(y, dtype=float)
        warmup = Records.of(np.empty((len(measured), 0)), measured.reshape(len(measured), -1)).default_warmup
        predicted, weights = self.predict(X, measured[:warmup]), _weights(sample_weight, measured)
        return float(r2_score(measured[warmup:], predicted[warmup:], sample_weight=weights[warmup:]))
