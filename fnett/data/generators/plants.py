"""Simulated plants: synthetic records of an input `u` and an output `y`."""

import math
from abc import abstractmethod
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from fnett.arrays import Floats
from fnett.data.generators.contract import Generator
from fnett.errors import InputError


class Plant(Generator):
    steps: int = Field(2000, ge=20, le=2_000_000)
    """Rows of the record."""
    noise: float = Field(0.0, ge=0, le=100)
    """The standard deviation of white noise on the measured output, as a share of the output's own."""
    seed: int = Field(0, ge=0)
    """Seeds the input and the noise."""

    @abstractmethod
    def excite(self, rng: np.random.Generator) -> Floats:
        """The input at each step."""

    @abstractmethod
    def respond(self, inputs: list[float]) -> list[float]:
        """The output from rest: at step 0, and then after each input."""

    def generate(self) -> pd.DataFrame:
        rng = np.random.default_rng(self.seed)
        u = self.excite(rng)
        y = np.array(self.respond(u.tolist())[-self.steps - 1 : -1])
        return pd.DataFrame({"u": u, "y": y + self.noise * y.std() * rng.normal(size=self.steps)})

    def layout(self) -> dict[str, Any]:
        return {"inputs": ["u"], "targets": ["y"]}


class _Narendra(Plant):
    input: Literal["random", "sine"] = "random"
    """Uniform on [-2, 2], as for training, or the sines that Narendra and Parthasarathy test on."""

    def _input(self, rng: np.random.Generator, *periods: int) -> Floats:
        if self.input == "random":
            return rng.uniform(-2, 2, self.steps)
        return np.asarray(np.sin(2 * np.pi * np.arange(self.steps)[:, None] / periods).sum(axis=1))


class Narendra1(_Narendra):
    """y(k+1) = y(k) y(k-1) (y(k) + 2.5) / (1 + y(k)^2 + y(k-1)^2) + u(k); tested on sin(2 pi k/25)."""

    name = "narendra-1"

    def excite(self, rng: np.random.Generator) -> Floats:
        return self._input(rng, 25)

    def respond(self, inputs: list[float]) -> list[float]:
        y = [0.0, 0.0]
        for u in inputs:
            y.append(y[-1] * y[-2] * (y[-1] + 2.5) / (1 + y[-1] ** 2 + y[-2] ** 2) + u)
        return y


class Narendra2(_Narendra):
    """y(k+1) = y(k) / (1 + y(k)^2) + u(k)^3; tested on sin(2 pi k/25) + sin(2 pi k/10)."""

    name = "narendra-2"

    def excite(self, rng: np.random.Generator) -> Floats:
        return self._input(rng, 25, 10)

    def respond(self, inputs: list[float]) -> list[float]:
        y = [0.0]
        for u in inputs:
            y.append(y[-1] / (1 + y[-1] ** 2) + u**3)
        return y


class Narma10(Plant):
    """y(k+1) = 0.3 y(k) + 0.05 y(k) (y(k) + ... + y(k-9)) + 1.5 u(k-9) u(k) + 0.1, u uniform on [0, 0.5]."""

    name = "narma-10"

    def excite(self, rng: np.random.Generator) -> Floats:
        return rng.uniform(0, 0.5, self.steps)

    def respond(self, inputs: list[float]) -> list[float]:
        y = [0.0] * 10
        for step, (u, old) in enumerate(zip(inputs, [0.0] * 9 + inputs, strict=False)):
            y.append(0.3 * y[-1] + 0.05 * y[-1] * sum(y[-10:]) + 1.5 * old * u + 0.1)
            if y[-1] > 10:
                raise InputError(
                    f"narma-10 is unstable, and with seed {self.seed} it blows up at step {step}; "
                    "take another seed or fewer steps"
                )
        return y


class OneLinkArm(Plant):
    """phi'' = -10 sin(phi) - 2 phi' + u, sampled every 0.05 s, under torques that are held for 0.1 to 2 s."""

    name = "one-link-arm"

    torque: float = Field(8.0, gt=0, le=100)
    """The largest torque. Beyond about 8 the arm can swing over the top."""

    def layout(self) -> dict[str, Any]:
        return super().layout() | {"sample_time": 0.05}

    def excite(self, rng: np.random.Generator) -> Floats:
        holds = rng.integers(2, 41, self.steps // 2)
        levels = rng.uniform(-self.torque, self.torque, len(holds))
        return np.asarray(levels[np.searchsorted(holds.cumsum(), np.arange(self.steps), side="right")])

    def respond(self, inputs: list[float]) -> list[float]:
        def rate(state: complex, torque: float) -> complex:
            """The state is angle + i speed, so that a Runge-Kutta step is plain arithmetic."""
            return complex(state.imag, torque - 10 * math.sin(state.real) - 2 * state.imag)

        step, states = 0.05, [0j]
        for torque in inputs:
            k1 = rate(states[-1], torque)
            k2 = rate(states[-1] + step / 2 * k1, torque)
            k3 = rate(states[-1] + step / 2 * k2, torque)
            k4 = rate(states[-1] + step * k3, torque)
            states.append(states[-1] + step / 6 * (k1 + 2 * k2 + 2 * k3 + k4))
        return [state.real for state in states]
