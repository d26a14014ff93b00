"""Bayesian linear regression that expects values to follow values, and shapes to follow shapes.

A number's value is the mean of its ends, and its shape is its ends less that value. The target's value and
its shape each have a normal prior on their weights, in which the inputs' other part counts for less. The
answer is the posterior mean over a grid of ridges and of such priors, weighed by marginal likelihood.
"""

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.data.fuzzy_rows import FuzzyData, scaled
from fnett.families.fuzzynet.linear import LinearMap, thin_svd

_RIDGES = np.logspace(-8, 1, 28)
"""For each row, on standardised inputs: from rows without noise to rows that are only noise."""
_CROSS_VARIANCES = (1, 1 / 30, 1e-4)
"""The prior's variance for the other part: as likely to matter, seldom, or all but never."""


def value_shape_map(data: FuzzyData, cuts: int) -> LinearMap:
    input_scaler, target_scaler = data.scalers()
    x, y = scaled(data.inputs(cuts), input_scaler).outline, scaled(data.targets(cuts), target_scaler).outline
    (_, inputs, ends), x_mean, y_mean = x.shape, x.mean(axis=0), y.mean(axis=0)
    x, y = x - x_mean, y - y_mean
    features, readers, is_shape = [], [], []
    for place, own in enumerate(x.swapaxes(0, 1)):
        shapes = thin_svd((own - own.mean(axis=1, keepdims=True)) / np.sqrt(ends))[2]
        basis = np.vstack([np.full(ends, 1 / ends), shapes / np.sqrt(ends)]) / (own.std() or 1.0)
        features.append(own @ basis.T)
        readers.append(np.kron(np.eye(inputs)[place], basis))
        is_shape += [False] + [True] * len(shapes)
    design, of_shape = np.hstack(features), np.array(is_shape)

    def weights_of(target: Floats) -> Floats:
        value = target.mean(axis=1, keepdims=True)
        return _posterior_mean(design, value, ~of_shape) + _posterior_mean(design, target - value, of_shape)

    weights = np.tensordot(np.vstack(readers).T, np.stack([weights_of(t) for t in y.swapaxes(0, 1)], 1), 1)
    weights = weights.reshape(inputs, ends, *y_mean.shape)
    return LinearMap(
        cuts=cuts,
        input_scaler=input_scaler,
        target_scaler=target_scaler,
        weights=weights,
        bias=y_mean - np.tensordot(x_mean, weights),
    )


def _posterior_mean(design: Floats, targets: Floats, is_own: Bools) -> Floats:
    """(features, columns) for centred (rows, features) and (rows, columns), which share one noise level."""
    rows, total, evidence, solutions = len(design), np.vdot(targets, targets), [], []
    for variance in _CROSS_VARIANCES:
        prior = np.where(is_own, 1.0, np.sqrt(variance))
        left, sizes, right = thin_svd(design * prior)
        projected, damped = left.T @ targets, sizes**2 + rows * _RIDGES[:, None]
        unexplained = total - (sizes**2 / damped) @ (projected**2).sum(axis=1)
        complexity = np.log(damped / (rows * _RIDGES[:, None])).sum(axis=1)
        evidence.append(-((rows - 1) * np.log(unexplained.clip(1e-30)) + complexity) / 2)
        solutions.append((right * prior).T @ ((sizes / damped)[..., None] * projected))
    shares = np.exp(np.concatenate(evidence) - np.max(evidence))
    return np.tensordot(shares / shares.sum(), np.concatenate(solutions), 1)
