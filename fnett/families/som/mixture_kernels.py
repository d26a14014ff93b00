"""The loops of a Gaussian mixture: its expectation step, its merging, and the test for a valley."""

import numpy as np

from fnett.compiled import kernel

_NEGLIGIBLE = 10.0  # a component whose log density is this far behind the best takes no share of a row
_LINE_STEPS = 10
_LINE_PRIOR_ROWS = 2.0
_GRID = 100
_DEEPEST = 0.03  # the valley's floor as a share of the lower peak, so that one stray row refutes no valley


@kernel("UniTuple(f8, 2)(f8[:, ::1], f8[:, ::1], i8[:, ::1], f8[:, ::1])")
def expect(
    log_densities: np.ndarray, terms: np.ndarray, ranked: np.ndarray, sums: np.ndarray
) -> tuple[float, float]:
    """The log-likelihood and the responsibilities' entropy, from weighted log densities, (rows, components).

    Each row's `terms` are added to the components' `sums` in proportion to its responsibilities.
    `ranked`, (2, rows), gets its likeliest component and the next.
    """
    components = log_densities.shape[1]
    near, shares = np.empty(components, np.int64), np.empty(components)
    total = entropy = 0.0
    for row in range(len(terms)):
        first = second = 0
        best = next_best = -np.inf
        for component in range(components):
            value = log_densities[row, component]
            if value > next_best:
                second = first if value > best else component
                first = component if value > best else first
                next_best = min(value, best)
                best = max(value, best)
        ranked[0, row], ranked[1, row] = first, second
        count, density = 0, 0.0
        for component in range(components):
            behind = best - log_densities[row, component]
            if behind < _NEGLIGIBLE:
                near[count], shares[count] = component, np.exp(-behind)
                density += shares[count]
                count += 1
        log_density = best + np.log(density)
        total += log_density
        for place in range(count):
            share, own = shares[place] / density, sums[near[place]]
            entropy += share * (log_density - log_densities[row, near[place]])
            for term in range(terms.shape[1]):
                own[term] += share * terms[row, term]
    return total, entropy


@kernel("f8(f8[::1], f8[::1], f8[:, ::1], f8[:, ::1], f8, f8[:, ::1])")
def _joint_cost(
    first: np.ndarray,
    second: np.ndarray,
    prior: np.ndarray,
    floor: np.ndarray,
    prior_rows: float,
    factor: np.ndarray,
) -> float:
    """n (log|C| / 2 - log n) for the rows of two sums together. `factor` is room for C's Cholesky factor."""
    size = len(prior)
    count, term, log_root = first[0] + second[0], 1 + size, 0.0
    for i in range(size):
        mean = (first[1 + i] + second[1 + i]) / count
        for j in range(i + 1):
            scatter = first[term] + second[term] - mean * (first[1 + j] + second[1 + j])
            value = (scatter + prior_rows * prior[i, j]) / (count + prior_rows) + floor[i, j]
            for k in range(j):
                value -= factor[i, k] * factor[j, k]
            factor[i, j] = value / factor[j, j] if j < i else np.sqrt(max(value, 1e-300))
            term += 1
        log_root += np.log(factor[i, i])
    return float(count * (log_root - np.log(count)))


@kernel("i8[::1](f8[:, ::1], f8[:, ::1], f8[:, ::1], f8, i8)")
def merge(sums: np.ndarray, prior: np.ndarray, floor: np.ndarray, prior_rows: float, keep: int) -> np.ndarray:
    """Merge the pair that loses least likelihood until `keep` are left. Returns each component's heir."""
    count = len(sums)
    sums, nothing, factor = sums.copy(), np.zeros(sums.shape[1]), np.empty(prior.shape)
    heirs, own, losses = np.arange(count), np.empty(count), np.full((count, count), np.inf)
    for a in range(count):
        own[a] = _joint_cost(sums[a], nothing, prior, floor, prior_rows, factor)
        for b in range(a):
            losses[b, a] = _joint_cost(sums[a], sums[b], prior, floor, prior_rows, factor) - own[a] - own[b]
    for _ in range(count - keep):
        a, gone = divmod(int(losses.argmin()), count)
        for term in range(sums.shape[1]):
            sums[a, term] += sums[gone, term]
        own[a] = _joint_cost(sums[a], nothing, prior, floor, prior_rows, factor)
        for b in range(count):
            losses[b, gone] = losses[gone, b] = np.inf
            if heirs[b] == gone:
                heirs[b] = a
            elif heirs[b] == b != a:
                joint = _joint_cost(sums[a], sums[b], prior, floor, prior_rows, factor)
                losses[min(a, b), max(a, b)] = joint - own[a] - own[b]
    return heirs


@kernel("f8(f8, f8[:, ::1])")
def _log_odds(place: float, pair: np.ndarray) -> float:
    """Of the second Gaussian against the first. `pair` holds their log heights, means and precisions."""
    near = pair[0, 0] - pair[2, 0] * (place - pair[1, 0]) ** 2 / 2
    return float(pair[0, 1] - pair[2, 1] * (place - pair[1, 1]) ** 2 / 2 - near)


@kernel("f8[:, ::1](f8[::1], i8)")
def two_gaussians(places: np.ndarray, first_rows: int) -> np.ndarray:
    """EM on a line, starting from the first rows against the rest: the `pair` that `_log_odds` takes."""
    pair = np.empty((3, 2))
    for step in range(_LINE_STEPS):
        moments = np.zeros((3, 2))
        for row, place in enumerate(places):
            share = 1 / (1 + np.exp(-_log_odds(place, pair))) if step else 1.0 * (row >= first_rows)
            for side, weight in enumerate((1 - share, share)):
                moments[0, side] += weight
                moments[1, side] += weight * place
                moments[2, side] += weight * place**2
        for side in range(2):
            moments[0, side] += 1e-9
            pair[1, side] = moments[1, side] / moments[0, side]
            moments[2, side] -= pair[1, side] * moments[1, side]
        pooled = max((moments[2, 0] + moments[2, 1]) / max(len(places) - 2, 1), 1e-9)
        for side in range(2):
            rows = moments[0, side] - 1 + _LINE_PRIOR_ROWS
            pair[2, side] = rows / (moments[2, side] + _LINE_PRIOR_ROWS * pooled)
            pair[0, side] = np.log(moments[0, side]) + np.log(pair[2, side]) / 2
    return pair


@kernel("f8(f8[::1], f8[:, ::1])")
def against_level(places: np.ndarray, pair: np.ndarray) -> float:
    """The log-likelihood ratio of the valley between two Gaussians against a level density in its place.

    The valley is the stretch between the peaks that is under the lower one. With one peak the ratio is -inf.
    """
    start, step = pair[1, 0], (pair[1, 1] - pair[1, 0]) / _GRID
    heights = np.zeros(_GRID + 1)
    for point in range(_GRID + 1):
        for side in range(2):
            gap = start + step * point - pair[1, side]
            heights[point] += np.exp(pair[0, side] - pair[2, side] * gap**2 / 2)
    left, right = 0, _GRID
    while left < right and heights[left + 1] >= heights[left]:
        left += 1
    while left < right and heights[right - 1] >= heights[right]:
        right -= 1
    if left == right:
        return -np.inf
    peak = min(heights[left], heights[right])
    while heights[left + 1] > peak:
        left += 1
    while heights[right - 1] > peak:
        right -= 1
    level = 0.0
    for point in range(left, right + 1):
        heights[point] = min(max(heights[point] / peak, _DEEPEST), 1.0)
        level += heights[point] / (right + 1 - left)
    evidence = 0.0
    for place in places:
        nearest = np.floor((place - start) / step + 0.5)
        if left <= nearest <= right:
            evidence += np.log(heights[int(nearest)] / level)
    return evidence
