"""A dynamic model together with the user's names and units: what the commands and Python programs call."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fnett.control.following import Following, follow
from fnett.control.linearisation import Linearisation
from fnett.control.simulation import Row, Simulation, features_of, numbers_of
from fnett.data.series.clock import duration
from fnett.data.series.layout import Layout
from fnett.data.table import Table
from fnett.errors import InputError, log
from fnett.interfaces.dynamic import Dynamic

if TYPE_CHECKING:
    from scipy.signal import StateSpace


@dataclass(frozen=True)
class Plant:
    model: Dynamic
    layout: Layout
    needed: int
    """The shortest warm-up that does no harm."""
    unstable: bool

    @property
    def has_response(self) -> bool:
        """Whether any input is a number, whose changes can be small."""
        return not all(feature.is_indicator for feature in self.layout.encoder.features)

    def start(self, history: Table | None) -> Simulation:
        return Simulation.after(self.model, self.layout, history, self.needed)

    def linearised(
        self, inputs: Row | None = None, outputs: Row | None = None, tolerance: float | None = None
    ) -> Linearisation:
        if not self.has_response:
            raise InputError("the model has no input that is a number, and so no response to linearise")
        model, layout = self.model, self.layout
        features = None if inputs is None else np.array(features_of(inputs, layout.encoder))
        near = None if outputs is None else np.array(numbers_of(outputs, layout.targets))
        return Linearisation.of(model, layout, features, near, self.unstable, tolerance)

    def equilibrium(self, inputs: Row | None, outputs: Row | None) -> dict[str, float]:
        if not (found := self.linearised(inputs, outputs)).at_rest:
            raise InputError("the model has no equilibrium at these inputs: its outputs keep moving")
        return dict(zip(self.layout.targets, found.outputs.tolist(), strict=True))

    def state_space(self, inputs: Row | None, outputs: Row | None, tolerance: float | None) -> "StateSpace":
        from scipy.signal import StateSpace

        found, scaler = self.linearised(inputs, outputs, tolerance), self.model.scaler
        point, where = np.append(found.features, found.outputs), found.where(self.layout)
        if not (found.exact or found.at_rest):
            log.warning("The model has no equilibrium at %s, so it is linearised along its run there.", where)
        elif not found.exact and ((point < scaler.low) | (point > scaler.high)).any():
            log.warning("The equilibrium %s lies outside the range seen in training.", where)
        return StateSpace(*found.system, dt=self.layout.sample_time or 1.0)

    def follow(self, table: Table, bounds: Mapping[str, tuple[float, float]], tolerance: float) -> Following:
        if not self.has_response:
            raise InputError("the model has no input that is a number, and so nothing to steer it by")
        if self.unstable:
            raise InputError("the plant is unstable, so no input that is planned ahead keeps it on a path")
        return follow(self.model, self.layout, table, bounds, self.needed, tolerance)

    def lines(self) -> list[str]:
        """What `show` adds to the model's own words."""
        layout, lines = self.layout, []
        if layout.sample_time:
            unit = f"{layout.sample_time:g} in {layout.clock.name}" if layout.clock else ""
            lines.append(f"One step is {duration(layout.seconds) if layout.seconds else unit}.")
        return lines + (self.linearised().lines(layout) if self.has_response else [])
