"""The error and gradient of crisp weights on intervals, for rows few enough to stay in the cache.

Signals are (units, points), as centres and radii. Points run over the rows of one cut, then of the next.
"""

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.compiled import kernel


@kernel("f8(f8)")
def _sigmoid(x: float) -> float:
    """Within 1e-14, by a Padé approximant of exp(x / 64) and six squarings, so that loops vectorise."""
    z = min(max(x, -38.0), 38.0) / 128
    square = z * z
    even = 1 + square * (5 / 11 + square * (2 / 99 + square / 10395))
    odd = z * (1 + square * (4 / 33 + square / 495))
    up, down = even + odd, even - odd
    for _ in range(6):
        up, down = up * up, down * down
    return up / (up + down)


@kernel("f8[:, ::1](f8[:, ::1], f8[:, ::1])")
def _mixed(signal: Floats, shares: Floats) -> Floats:
    """The signal at other cuts, each of which takes its `shares` (new cuts, given cuts) of the given ones."""
    rows = signal.shape[1] // shares.shape[1]
    result = np.zeros((len(signal), len(shares) * rows))
    for unit in range(len(signal)):
        for new in range(len(shares)):
            mix = result[unit, new * rows : (new + 1) * rows]
            for given in range(shares.shape[1]):
                share, own = shares[new, given], signal[unit, given * rows : (given + 1) * rows]
                if share != 0:
                    for row in range(rows):
                        mix[row] += share * own[row]
    return result


@kernel("void(f8[::1], f8[::1], f8, b1)")
def _activate(centres: Floats, radii: Floats, bias: float, is_sigmoid: bool) -> None:
    if not is_sigmoid:
        centres += bias
        return
    for point in range(len(centres)):
        low = _sigmoid(centres[point] + bias - radii[point])
        high = _sigmoid(centres[point] + bias + radii[point])
        centres[point], radii[point] = (high + low) / 2, (high - low) / 2


@kernel("void(f8[::1], f8[::1], f8[::1], f8[::1])")
def _through_sigmoid(by_centre: Floats, by_radius: Floats, centres: Floats, radii: Floats) -> None:
    """From derivatives by a unit's output to those by its sums, in place."""
    for point in range(len(centres)):
        low, high = centres[point] - radii[point], centres[point] + radii[point]
        by_low = (by_centre[point] - by_radius[point]) * low * (1 - low) / 2
        by_high = (by_centre[point] + by_radius[point]) * high * (1 - high) / 2
        by_centre[point], by_radius[point] = by_high + by_low, by_high - by_low


@kernel("f8(f8[::1], i8[::1], b1, f8[:, :, ::1], f8[:, ::1], f8[:, :, ::1], f8[::1])")
def add_gradient(
    weights: Floats,
    sizes: Ints,
    sigmoid_output: bool,
    inputs: Floats,
    shares: Floats,
    targets: Floats,
    gradient: Floats,
) -> float:
    """The sum of the squared errors of centres and radii. Half its derivative is added to `gradient`.

    `inputs` and `targets` are (2, variables, points). Every cut is a mix, by `shares`, of those given:
    the first layer's sums are linear in them, so straight flanks need its product at two cuts alone.
    """
    centres, radii, start = [inputs[0]], [inputs[1]], 0
    for layer in range(len(sizes) - 1):
        own = weights[start : start + sizes[layer + 1] * (sizes[layer] + 1)].reshape(sizes[layer + 1], -1)
        slopes = own[:, :-1].copy()
        centre, radius = slopes @ centres[layer], np.abs(slopes) @ radii[layer]
        if layer == 0:
            centre, radius = _mixed(centre, shares), _mixed(radius, shares)
        for unit in range(len(own)):
            _activate(centre[unit], radius[unit], own[unit, -1], sigmoid_output or layer < len(sizes) - 2)
        centres.append(centre)
        radii.append(radius)
        start += own.size
    by_centre, by_radius = centres[-1] - targets[0], radii[-1] - targets[1]
    total = (by_centre * by_centre + by_radius * by_radius).sum()
    for layer in range(len(sizes) - 2, -1, -1):
        start, stop = start - sizes[layer + 1] * (sizes[layer] + 1), start
        own = gradient[start:stop].reshape(sizes[layer + 1], -1)
        slopes = weights[start:stop].reshape(own.shape)[:, :-1].copy()
        for unit in range(len(own)):
            if sigmoid_output or layer < len(sizes) - 2:
                _through_sigmoid(
                    by_centre[unit], by_radius[unit], centres[layer + 1][unit], radii[layer + 1][unit]
                )
            own[unit, -1] += by_centre[unit].sum()
        if layer == 0:
            by_centre, by_radius = _mixed(by_centre, shares.T.copy()), _mixed(by_radius, shares.T.copy())
        by_size = by_radius @ radii[layer].T
        own[:, :-1] += by_centre @ centres[layer].T + np.copysign(1.0, slopes) * by_size
        if layer > 0:
            by_centre, by_radius = slopes.T @ by_centre, np.abs(slopes).T @ by_radius
    return float(total)
