"""How an FH-CDMA receiver decides."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from fnett.arrays import Floats, Ints
from fnett.families.som.cells import nearest_units
from fnett.interfaces.decoder import Decoder
from fnett.interfaces.model import Exhibit, Names

if TYPE_CHECKING:
    from fnett.interfaces.plots import Plot, Run


_WIDEST_SHOWN = 16


class Receiver(Decoder):
    """Decides on the message of the unit nearest to the received matrix. A tie goes to the lowest message."""

    kind = "receiver"
    version = 2

    weights: Floats
    """(units, q), where 1 is lit. All chips of a row have one weight, as they have one value in a pattern."""
    chips: int = Field(ge=1)
    messages: Ints
    """Each unit's message, in ascending order."""
    units: Ints
    """Each unit's place on the map that it was learned on."""
    source: Literal["learned", "binarised", "fixed"]

    @classmethod
    def upgraded(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        return {"source" if name == "kind" else name: value for name, value in fields.items()}

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        if self.weights.ndim != 2 or not self.messages.shape == self.units.shape == (len(self.weights),):
            raise ValueError("the receiver's arrays do not agree")
        return self

    @property
    def parameters(self) -> int:
        return 0 if self.source == "fixed" else self.weights.size * self.chips

    def decide(self, matrices: np.ndarray) -> Ints:
        """The messages of received matrices, (n, q l).

        The unit nearest to a matrix is the one nearest to its rows' means, which takes 1 / l of the work.
        """
        lit = matrices.reshape(-1, self.chips).astype(np.float32) @ np.ones(self.chips, np.float32)
        counts = lit.reshape(-1, self.weights.shape[1]).astype(float)
        decided: Ints = self.messages[nearest_units(counts, self.chips * self.weights)]
        return decided

    def show(self, names: Names) -> Exhibit:
        """The weight matrix as the paper prints it: a row for each entry and a column for each unit."""
        q = self.weights.shape[1]
        order = np.argsort(self.units)
        centred = self.source == "learned"
        weights = np.repeat(self.weights[order], self.chips, axis=1) - centred / q
        export = pd.DataFrame(weights.T, columns=[f"message_{message}" for message in self.messages[order]])
        export.insert(0, "entry", names.inputs)
        lines = [
            f"A receiver of {len(order)} units for {q} x {self.chips} matrices.",
            "Each column is a unit, named by its message."
            + (f" Weights are centred on the patterns' mean, 1/{q}." if centred else ""),
        ]
        if len(order) > _WIDEST_SHOWN:
            return Exhibit(
                [lines[0], "Its weights are too many to print: --format csv exports them."], export
            )
        return Exhibit(lines, export, table=export)

    def plots(self, names: Names, run: "Run") -> Iterator["Plot"]:
        from fnett.families.som import plots

        if self.parameters:
            yield from plots.pruning(run)
