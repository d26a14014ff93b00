"""What sets each cluster of a map apart, in words."""

from collections.abc import Iterator, Sequence

import numpy as np

from fnett.arrays import Floats
from fnett.data.features import Feature

_MOST_TRAITS = 3
_LEAST_SHIFT = 0.5  # of a mean, in the column's deviations: Cohen's medium effect
_LEAST_RATIO = 1.5  # of deviations, for a cluster such as a ring that only its spread sets apart


def _shift(feature: Feature, own: float, others: float, deviation: float) -> str:
    if feature.is_indicator:
        own, others, holds = (own, others, True) if own > others else (1 - own, 1 - others, False)
        return f"{feature.statement(holds)} in {own:.0%} ({others:.0%} of the rest)"
    own_text, others_text = (_rounded(value, deviation) for value in (own, others))
    return f"{'high' if own > others else 'low'} {feature.input} ({own_text} against {others_text})"


def _rounded(value: float, deviation: float) -> str:
    """To about a hundredth of the column's deviation."""
    return f"{round(value, 1 - int(np.floor(np.log10(deviation)))) + 0.0:.12g}"


def traits(features: Sequence[Feature], sizes: Floats, means: Floats, variances: Floats) -> Iterator[str]:
    """For each cluster, the inputs in which it differs most from the other rows.

    `means` and `variances` are (clusters, features), in the columns' own units.
    """

    def pooled(weights: Floats) -> tuple[Floats, Floats]:
        mean = weights @ means / max(weights.sum(), 1)
        return mean, np.sqrt(weights @ (variances + np.square(means - mean)) / max(weights.sum(), 1))

    scale = np.maximum(pooled(sizes)[1], 1e-300)
    for cluster, (own, spread) in enumerate(zip(means, np.sqrt(variances), strict=True)):
        others, spread_of_others = pooled(np.where(np.arange(len(sizes)) == cluster, 0, sizes))
        shifts = (own - others) / scale
        # Of the categories of one input, a cluster is told by the one that it has more of.
        lacking = [feature.is_indicator and feature.opposite is None for feature in features] & (shifts < 0)
        order = np.argsort(-np.abs(shifts) * np.where(lacking, 0.5, 1), kind="stable")
        told: dict[str, str] = {}
        for place in order[np.abs(shifts[order]) >= _LEAST_SHIFT]:
            told.setdefault(
                features[place].input, _shift(features[place], own[place], others[place], scale[place])
            )
        for place in () if told else np.argsort(-np.abs(spread - spread_of_others) / scale):
            narrow, wide = sorted((spread[place], spread_of_others[place]))
            if wide > _LEAST_RATIO * narrow and not features[place].is_indicator:
                kind, name = "wide" if spread[place] == wide else "narrow", features[place].input
                here, there = (_rounded(part[place], scale[place]) for part in (spread, spread_of_others))
                told[name] = f"a {kind} spread of {name} (deviation {here} against {there})"
        yield ", ".join(list(told.values())[:_MOST_TRAITS]) or "no single input sets it apart"
