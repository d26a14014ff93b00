"""Why a row got its answer: the rules that fired most, and the inputs that moved the answer most.

An input's effect is the answer less what it would be with that input at its training mean, which for a
category is the mixture of all. For a class, the answer is its score's lead over the next class's.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fnett.arrays import Floats, Ints, Texts
from fnett.data.features import Feature
from fnett.families.sugeno.conditions import levels_of, size_words
from fnett.families.sugeno.model import RuleClassifier, RuleModel, RuleRegressor
from fnett.interfaces.model import Names

_RULES = _INPUTS = 3
_LEAST_SHARE = 0.02  # of a row's largest effect, below which one is not worth naming


def explanation(model: RuleModel, inputs: Floats, names: Names) -> dict[str, Any]:
    scores = model.scores(inputs)
    labels = scores.argmax(axis=0)
    columns: dict[str, Any] = {}
    rules, strengths = model.strongest_rules(inputs, _RULES, labels if len(model.centres) > 1 else 0)
    for place in range(rules.shape[1]):
        columns[f"rule_{place + 1}"] = rules[:, place] + 1
        columns[f"strength_{place + 1}"] = strengths[:, place].round(4)

    def answers(rows: Floats) -> Floats:
        """(targets, rows)"""
        return (
            model.predict(rows).T if isinstance(model, RuleRegressor) else _leads(model.scores(rows), labels)
        )

    subjects: dict[str, list[int]] = {}
    for column, feature in enumerate(names.features):
        subjects.setdefault(feature.input, []).append(column)
    given, changed = answers(inputs), inputs.copy()
    effects = np.empty((*given.shape, len(subjects)), dtype=np.float32)
    for place, own in enumerate(subjects.values()):
        changed[:, own] = model.input_scaler.offset[own]
        effects[..., place] = given - answers(changed)
        changed[:, own] = inputs[:, own]

    deviations = model.input_scaler.apply(inputs)
    states = [
        _states([names.features[column] for column in own], inputs[:, own], deviations[:, own[0]])
        for own in subjects.values()
    ]
    sentences = []
    for target, values, moved in zip(names.targets, given, effects, strict=True):
        if isinstance(model, RuleClassifier):
            conclusions = [f"{target} is {model.classes[label]}" for label in labels.tolist()]
        else:
            conclusions = [f"{target} = {value:.6g}" for value in values.tolist()]
        sentences.append(_sentences(list(subjects), states, moved, conclusions))
    return columns | {
        "because": np.array(["; ".join(parts) for parts in zip(*sentences, strict=True)], object)
    }


def _leads(scores: Floats, labels: Ints) -> Floats:
    own = np.arange(len(scores))[:, None] == labels
    return np.asarray(
        np.take_along_axis(scores, labels[None], 0) - np.where(own, -np.inf, scores).max(axis=0)
    )


def _sentences(
    names: list[str], states: list[Texts], effects: Floats, conclusions: list[str]
) -> Iterator[str]:
    """As in "IF age is large AND sex is male THEN y = 52 (age +12, sex -3)", from (rows, inputs) effects."""
    order = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :_INPUTS]
    largest = np.take_along_axis(effects, order, axis=1)
    counts = (np.abs(largest) > _LEAST_SHARE * np.abs(largest[:, :1])).sum(axis=1)
    rows = zip(order.tolist(), largest.tolist(), counts.tolist(), conclusions, strict=True)
    for row, (places, sizes, count, conclusion) in enumerate(rows):
        premise = " AND ".join(f"{names[place]} is {states[place][row]}" for place in places[:count])
        moves = ", ".join(
            f"{names[place]} {float(f'{size:.3g}'):+g}"
            for place, size in zip(places[:count], sizes, strict=False)
        )
        yield (
            f"IF {premise} THEN {conclusion} ({moves})"
            if count
            else f"IF the inputs are average THEN {conclusion}"
        )


def _states(features: Sequence[Feature], values: Floats, deviations: Floats) -> Texts:
    """One input's cells in words, from its features. A number's second feature tells its gaps."""
    if features[0].is_indicator:
        levels, shares = levels_of(features, values)
        return np.asarray(np.array(levels, dtype=object)[shares.argmax(axis=1)])
    states = size_words(deviations)
    if len(features) > 1:
        states[values[:, 1] > 0] = features[1].level
    return states
