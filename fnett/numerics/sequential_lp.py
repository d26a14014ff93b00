"""Sequential linear programming: meet constraints in a box, moving as few variables as little as possible."""

from collections.abc import Callable, Iterator

import numpy as np

from fnett.arrays import Floats
from fnett.numerics.loop import Point

_PROBE = 1e-6
_TIE_PRICE = 1e-5
_STEP_SHARES = 0.5 ** np.arange(6)


def sequential_lp(
    misses: Callable[[Floats], Floats],
    start: Floats,
    *,
    low: Floats,
    high: Floats,
    run: int = 1,
    origin: Floats | None = None,
    price: float = 0.0,
) -> Iterator[Point]:
    """Minimise max(0, misses(x)) + price |x - origin|_1 for variables of about unit scale.

    `misses` takes many points at once, (points, variables) to (points, constraints), and gives its own
    slopes by finite differences. Each `run` of consecutive variables stays in ascending order. A step solves
    the linearised problem inside a trust region, and the iterator ends when no step descends.
    """
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    def losses(points: Floats) -> Floats:
        change = 0.0 if origin is None else np.abs(points - origin).sum(axis=1)
        return np.asarray(misses(points).max(axis=1, initial=0) + price * change)

    count, runs = len(start), len(start) // run
    order = sparse.kron(sparse.eye(runs), -np.diff(np.eye(run), axis=0), format="csr")
    costs = np.append(np.ones(2 * count), 1 / max(price, _TIE_PRICE))
    x, value, radius = start, float(losses(start[None])[0]), 0.5
    while True:
        yield Point(x, value)
        miss, slopes = _linearised(misses, x, np.where(x <= (low + high) / 2, 1.0, -1.0), run)
        # The new point is anchor + up - down. The last unknown is the largest miss that remains.
        anchor = x if origin is None else origin
        rows = sparse.vstack([sparse.csr_matrix(slopes), order])
        slack = -1.0 * (np.arange(rows.shape[0]) < len(miss))[:, None]
        limits = np.concatenate([slopes @ (x - anchor) - miss, -(order @ anchor)])
        constraint = LinearConstraint(sparse.hstack([rows, -rows, slack], format="csc"), ub=limits)
        while True:
            least, most = np.maximum(low, x - radius) - anchor, np.minimum(high, x + radius) - anchor
            box = Bounds(np.r_[least, -most, 0].clip(0), np.r_[most, -least, np.inf].clip(0))
            moves = milp(costs, constraints=constraint, bounds=box, options={"presolve": False}).x
            if moves is None:
                return
            step = anchor + moves[:count] - moves[count:-1] - x
            trials = np.sort((x + _STEP_SHARES[:, None] * step).clip(low, high).reshape(-1, runs, run))
            trials = trials.reshape(-1, count)
            values = losses(trials)
            best, length = int(values.argmin()), float(np.abs(step).max())
            if values[best] < value:
                break
            radius = length * _STEP_SHARES[-1] / 2
            if radius < _PROBE:
                return
        radius = max(radius, 2 * length) if best == 0 else length * _STEP_SHARES[best]
        x, value = trials[best], float(values[best])


def _linearised(
    misses: Callable[[Floats], Floats], x: Floats, inward: Floats, run: int
) -> tuple[Floats, Floats]:
    """The misses and their slopes. A probe raises a run from one variable on, so ties keep their order."""
    steps = _PROBE * (inward if run == 1 else np.ones_like(x))
    probes = np.kron(np.eye(len(x) // run), np.triu(np.ones((run, run)))) * steps
    values = misses(np.vstack([x, x + probes]))
    onward = ((values[1:] - values[0]) / steps[:, None]).reshape(len(x) // run, run, -1)
    return values[0], -np.diff(onward, axis=1, append=0).reshape(len(x), -1).T
