"""Any scikit-learn estimator as a trainer, by its dotted name.

A spec is data, so a name reaches only a public estimator class of scikit-learn, and options are plain values.
"""

import contextlib
import functools
import importlib
import inspect
import json
import re
import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import ConfigDict, model_validator

from fnett.data.rows import ClassData, EncodedRows, Points, RegressionData
from fnett.errors import InputError, log, suggest
from fnett.families.baselines.fitted import FittedClassifier, FittedClusterer, FittedRegressor, input_scaler
from fnett.interfaces.model import Model
from fnett.interfaces.trainer import Fit, OnStep, Trainer
from fnett.names import respelt

_CONSTANTS = {"true": True, "false": False, "null": None, "none": None, "~": None}
_REFUSED = {"memory"}  # a folder from which scikit-learn would unpickle


def _estimator_class(name: str) -> Any:
    import sklearn
    from sklearn.base import BaseEstimator

    match = re.fullmatch(r"sklearn\.([a-z]\w*)\.([A-Z]\w*)", name, re.ASCII)
    modules = [module for module in sklearn.__all__ if not inspect.isfunction(vars(sklearn).get(module))]
    if match is None or match[1] not in modules:
        raise InputError(f"{name} is no estimator: write one as sklearn.ensemble.RandomForestClassifier")
    module = importlib.import_module(f"sklearn.{match[1]}")
    offered = {
        public: found
        for public in getattr(module, "__all__", ())
        if isinstance(found := vars(module).get(public), type) and issubclass(found, BaseEstimator)
    }
    if match[2] not in offered or inspect.isabstract(offered[match[2]]):
        raise InputError(f"sklearn.{match[1]} has no estimator {match[2]!r}; {suggest(match[2], offered)}")
    return offered[match[2]]


def _task_of(estimator: Any) -> str | None:
    from sklearn import base

    if estimator.__module__.startswith("sklearn.mixture"):
        return "cluster"
    mixins = {"classify": base.ClassifierMixin, "regress": base.RegressorMixin, "cluster": base.ClusterMixin}
    return next((task for task, mixin in mixins.items() if issubclass(estimator, mixin)), None)


def _typed(value: Any) -> Any:
    """A spec's scalars arrive as text, and scikit-learn declares no types to convert them by."""
    if isinstance(value, Mapping):
        return {str(key): _typed(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_typed(part) for part in value]
    if not isinstance(value, str):
        return json.loads(json.dumps(value, default=lambda number: number.item()))
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(value)
    return _CONSTANTS.get(value.lower(), value)


class ScikitTrainer(Trainer[Any]):
    """A scikit-learn estimator, whose parameters are the other options. It is scored and not saved."""

    model_config = ConfigDict(extra="allow")
    estimator_class: ClassVar[Any]

    standardise: bool = True
    """Whether numeric inputs are brought to mean 0 and deviation 1 first."""

    @classmethod
    def option_names(cls) -> list[str]:
        own = inspect.signature(cls.estimator_class).parameters
        return [*cls.model_fields, *(name for name in own if name not in _REFUSED)]

    @model_validator(mode="before")
    @classmethod
    def _plain_values(cls, options: dict[str, Any]) -> dict[str, Any]:
        known = cls.option_names()
        for key in options:
            if key not in known:
                raise ValueError(f"{cls.name} has no option {key!r}; {suggest(str(key), known)}")
        try:
            return {key: _typed(value) for key, value in options.items()}
        except AttributeError:
            raise ValueError("options are numbers, words, lists and mappings, and not objects") from None

    def __reduce__(self) -> tuple[Any, ...]:
        """The class is made on demand, so a worker makes its own."""
        return _rebuilt, (self.name, self.model_dump())

    def _estimator(self, data: EncodedRows, seed: int) -> Any:
        options = {key: tuple(v) if isinstance(v, list) else v for key, v in (self.model_extra or {}).items()}
        if "random_state" in self.option_names():
            options.setdefault("random_state", seed)
        if isinstance(data, ClassData) and isinstance(weights := options.get("class_weight"), dict):
            own = dict(zip(respelt(list(weights), data.classes), weights.values(), strict=True))
            options["class_weight"] = {label: own.get(name, 1) for label, name in enumerate(data.classes)}
        return self.estimator_class(**options)

    def check(self, data: EncodedRows) -> None:
        if isinstance(data, ClassData):
            weights = (self.model_extra or {}).get("class_weight")
            data.check(weights if isinstance(weights, dict) else None)
        try:
            self._estimator(data, 0)._validate_params()
        except (TypeError, ValueError) as error:
            raise InputError(str(error)) from error

    def fit(self, data: EncodedRows, rng: np.random.Generator, on_step: OnStep) -> Fit[Model]:
        with warnings.catch_warnings(record=True, action="default") as remarks:
            try:
                model = self._fitted(data, self._estimator(data, int(rng.integers(2**31))))
            except ValueError as error:  # scikit-learn's way of refusing data
                raise InputError(f"{self.name}: {error}") from error
        for remark in remarks:
            log.warning("%s: %s", self.name, str(remark.message).strip().partition("\n")[0])
        return Fit(model)

    def _fitted(self, data: EncodedRows, estimator: Any) -> Model:
        from sklearn.multioutput import MultiOutputRegressor
        from sklearn.neighbors import KNeighborsClassifier
        from sklearn.utils import get_tags

        scaler = input_scaler(data, self.standardise)
        inputs = scaler.apply(data.inputs)
        if isinstance(data, ClassData):
            estimator.fit(inputs, data.labels)
            return FittedClassifier(scaler=scaler, estimator=estimator, classes=data.classes)
        if isinstance(data, RegressionData):
            several = data.targets.shape[1] > 1
            if several and not get_tags(estimator).target_tags.multi_output:
                estimator = MultiOutputRegressor(estimator)
            estimator.fit(inputs, data.targets if several else data.targets[:, 0])
            return FittedRegressor(scaler=scaler, estimator=estimator)
        assert isinstance(data, Points)
        clusters = estimator.fit_predict(inputs)
        if not hasattr(estimator, "predict"):  # a new row then joins the nearest training row
            estimator = KNeighborsClassifier(1).fit(inputs, clusters)
        return FittedClusterer(scaler=scaler, estimator=estimator)


@functools.cache
def scikit_trainer(name: str) -> type[ScikitTrainer]:
    estimator = _estimator_class(name)
    if (task := _task_of(estimator)) is None:
        raise InputError(f"{name} is no classifier, regressor or clusterer")
    about = {"name": name, "task": task, "estimator_class": estimator, "__doc__": ScikitTrainer.__doc__}
    return type(estimator.__name__, (ScikitTrainer,), {"__module__": __name__, **about})


def _rebuilt(name: str, options: dict[str, Any]) -> ScikitTrainer:
    return scikit_trainer(name).model_validate(options)
