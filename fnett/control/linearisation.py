"""The linear system that a dynamic model is, for small changes around an equilibrium."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fnett.arrays import Floats
from fnett.data.encoder import CategoryInput
from fnett.data.series.clock import duration
from fnett.data.series.layout import Layout
from fnett.interfaces.dynamic import Dynamic, Stepper
from fnett.numerics.realisation import LinearSystem, realise

_NUDGE = 1e-5  # in standard deviations: its square and rounding over it both stay near 1e-10
_SHORTEST, _LONGEST = 256, 16_384  # rows of a run that waits for the model to settle
_SETTLED = 1e-10
_NEARLY_SETTLED = 1e-3  # which will do after the longest run, as one network of many may never rest
_STEADY_SPEED = 0.02  # the share by which an integrator's speed may still change then
_FAR = 1e3
"""In standard deviations, no equilibrium. As a response to `_NUDGE`, no longer a small change."""
_EXACT, _USUAL_TOLERANCE = 1e-7, 0.01
"""A linear model keeps all its states. The members of an ensemble differ by more than 1% anyway."""
_MARGIN = 1e-6  # a pole this near the unit circle is on it
_SHOWN_POLES = 8


@dataclass(frozen=True)
class Linearisation:
    system: LinearSystem
    """In original units, from the changes of the `inputs` to those of the outputs."""
    inputs: tuple[str, ...]
    """The model's inputs that are numbers."""
    features: Floats
    outputs: Floats
    at_rest: bool
    """False if the model has no equilibrium at these inputs, as an integrator has none."""
    exact: bool
    """Whether the model itself is linear."""

    @classmethod
    def of(
        cls,
        model: Dynamic,
        layout: Layout,
        features: Floats | None = None,
        near: Floats | None = None,
        unstable: bool = False,
        tolerance: float | None = None,
    ) -> Self:
        """At the encoded `features`, or the usual ones. Of several equilibria it takes the one `near`."""
        moved = [place for place, feature in enumerate(layout.encoder.features) if not feature.is_indicator]
        scaler, stepper = model.scaler, model.stepper()
        features = _usual_features(model, layout) if features is None else features
        point = scaler.apply(np.append(features, scaler.offset[model.inputs :] if near is None else near))
        state, outputs, at_rest = _equilibrium(model, stepper, point, unstable or near is not None)
        held = np.append(point[: model.inputs], np.full(model.outputs, np.nan))
        response = _impulse_response(stepper, state, held, moved, model.memory)
        # One side of a large pulse shows any bend, and both would hide an even one.
        pulses = [_pulse(stepper, state, held, moved, size, len(response)) for size in (1.0, 0.0)]
        exact = bool(np.abs(pulses[0] - pulses[1] - response).max() <= _EXACT * np.abs(response).max())
        if exact:
            response = pulses[0] - pulses[1]
        response = response * (scaler.low < scaler.high)[moved]
        a, b, c, d = realise(
            response, (_EXACT if exact else _USUAL_TOLERANCE) if tolerance is None else tolerance
        )
        if not (at_rest or exact):
            a = _integrating(a)
        per_input, per_output = scaler.scale[moved], scaler.scale[model.inputs :, None]
        system = LinearSystem(a, b / per_input, c * per_output, d * per_output / per_input)
        names = tuple(layout.encoder.features[place].input for place in moved)
        return cls(system, names, features, model.unscaled(outputs), at_rest, exact)

    @property
    def radius(self) -> float:
        return float(np.abs(self.system.poles).max(initial=0.0))

    @property
    def is_stable(self) -> bool:
        return self.radius < 1 - _MARGIN

    def where(self, layout: Layout) -> str:
        """As in "u = 0.5, y = 1.2"."""
        features = zip(layout.encoder.features, self.features, strict=True)
        inputs = [
            feature.statement(bool(value)) if feature.is_indicator else f"{feature.name} = {value:.4g}"
            for feature, value in features
            if value or not feature.is_indicator or feature.opposite
        ]
        outputs = [f"{name} = {y:.4g}" for name, y in zip(layout.targets, self.outputs, strict=True)]
        return ", ".join(inputs + outputs * self.at_rest)

    def lines(self, layout: Layout) -> list[str]:
        """Stability, poles and gain in words."""
        verdict = (
            "stable" if self.is_stable else "unstable" if self.radius > 1 + _MARGIN else "marginally stable"
        )
        point = "its equilibrium" if self.at_rest else "its run at"
        opening = "It is" if self.exact else f"For small changes around {point} {self.where(layout)}, it is"
        poles = [pole for pole in self.system.poles if pole.imag >= 0 and abs(pole) > _MARGIN]
        lines = [
            f"{opening} {verdict}.",
            *(f"  pole {_pole(pole, layout.seconds)}" for pole in poles[:_SHOWN_POLES]),
        ]
        if len(poles) > _SHOWN_POLES:
            lines.append(f"  and {len(poles) - _SHOWN_POLES} faster poles")
        if np.abs(self.system.poles - 1).min(initial=1.0) <= _MARGIN:
            return [*lines, "  It integrates, and so has no steady-state gain."]
        gains = self.system.at(np.ones(1))[0]
        return lines + [
            f"  steady-state gain from {name} to {target}: {gain:.4g}"
            for target, row in zip(layout.targets, gains, strict=True)
            for name, gain in zip(self.inputs, row, strict=True)
        ]


def _pole(pole: complex, seconds: float | None) -> str:
    def time(steps: float) -> str:
        return duration(steps * seconds) if seconds else f"{steps:.4g} steps"

    rate = np.log(complex(pole))
    parts = [f"{pole.real:.5g}" + f" ± {pole.imag:.5g}j" * bool(pole.imag)]
    if abs(rate.real) > _MARGIN:
        parts.append(
            f"time constant {time(-1 / rate.real)}"
            if rate.real < 0
            else f"doubles in {time(np.log(2) / rate.real)}"
        )
    if pole.imag:
        parts.append(f"period {time(2 * np.pi / rate.imag)}, damping ratio {-rate.real / abs(rate):.3g}")
    return ", ".join(parts)


def _integrating(a: Floats) -> Floats:
    """With a pole that is all but 1 at exactly 1, for a model that was seen to move on at a steady speed."""
    poles, vectors = np.linalg.eig(a)
    if not len(a) or abs(1 - poles[place := np.abs(poles - 1).argmin()]) > 4 / _LONGEST:
        return a
    return np.asarray(
        a + ((1 - poles[place]) * np.outer(vectors[:, place], np.linalg.pinv(vectors)[place])).real
    )


def _usual_features(model: Dynamic, layout: Layout) -> Floats:
    """Each number's training mean, and each input's commonest category."""
    features = np.array(model.scaler.offset[: model.inputs])
    indicators = [
        place == column.fallback
        for column in layout.encoder.inputs
        if isinstance(column, CategoryInput)
        for place in column.indicated
    ]
    features[[feature.is_indicator for feature in layout.encoder.features]] = indicators
    return features


def _equilibrium(model: Dynamic, stepper: Stepper, point: Floats, solve: bool) -> tuple[Any, Floats, bool]:
    """The state, the outputs, and whether they rest. `point` has the inputs and a guess of the outputs.

    The model is led there and left to settle, at rest or at a steady speed. If it does not, or with `solve`,
    the outputs are sought that it predicts when it has long measured them. That finds unstable equilibria.
    """
    from scipy.optimize import root

    inputs, unmeasured = point[: model.inputs], np.full(model.outputs, np.nan)
    held = np.append(inputs, unmeasured)

    def after_holding(outputs: Floats) -> tuple[Any, Floats]:
        state = stepper.start(np.tile(np.append(inputs, outputs), (model.memory + _SHORTEST, 1)))
        return state, stepper.advance(state, held[None].copy())[1][0]

    if not solve:
        state = stepper.start(np.zeros((model.memory, len(point))))
        state, rows = stepper.advance(state, np.linspace(0, 1, _SHORTEST)[:, None] * held)[0], _SHORTEST
        while rows <= _LONGEST:
            state, run = stepper.advance(state, np.tile(held, (rows + model.memory, 1)))
            if np.ptp(run[len(run) // 2 :], axis=0).max() < _SETTLED and np.abs(run[-1]).max() < _FAR:
                return state, run[-1], True
            rows *= 2
        late = run[len(run) // 2 :]
        rests = bool(np.ptp(late, axis=0).max() < _NEARLY_SETTLED)
        speeds = np.diff(late, axis=0)
        steady = np.ptp(speeds, axis=0).max() < _STEADY_SPEED * np.abs(speeds).max()
        if np.abs(late).max() < _FAR and (rests or steady):
            return state, run[-1], rests
    found = root(lambda outputs: after_holding(outputs)[1] - outputs, point[model.inputs :], tol=1e-13)
    at_rest = bool(np.abs(found.fun).max() < _SETTLED and np.abs(found.x).max() < _FAR)
    return *after_holding(found.x if at_rest else point[model.inputs :]), at_rest


def _pulse(
    stepper: Stepper, state: Any, held: Floats, moved: Sequence[int], size: float, rows: int
) -> Floats:
    """The outputs after a pulse of this size in each of the `moved` inputs: (rows, outputs, len(moved))."""
    runs = []
    for place in moved:
        signals = np.tile(held, (rows, 1))
        signals[0, place] += size
        runs.append(stepper.advance(state, signals)[1])
    return np.stack(runs, axis=2)


def _impulse_response(
    stepper: Stepper, state: Any, held: Floats, moved: Sequence[int], memory: int
) -> Floats:
    """By central differences, until it has died out or the runs have left the equilibrium."""
    rows = _SHORTEST + 2 * memory
    while True:
        up, down = (_pulse(stepper, state, held, moved, size, rows) for size in (_NUDGE, -_NUDGE))
        response = (up - down) / (2 * _NUDGE)
        sizes = np.abs(response).max(axis=(1, 2))
        bend = np.abs(up - up[0] - np.arange(rows)[:, None, None] * (up[1] - up[0])).max(axis=(1, 2))
        left = (sizes > _FAR) | ((bend > 1) & (sizes > 2 * sizes[: memory + 8].max()))
        if left.any():
            return response[: max(int(left.argmax()), memory + 16)]
        if sizes[rows // 2 :].max() <= _NUDGE * sizes.max() or rows >= _LONGEST:
            return response
        rows *= 4
