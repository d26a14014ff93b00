"""Fuzzy values that span several columns or use words."""

from typing import Literal

from fnett.options import Options


class Variable(Options):
    center: str | None = None
    spread: str | None = None
    left: str | None = None
    right: str | None = None
    corners: tuple[str, ...] | None = None
    shape: Literal["linear", "bell"] = "linear"
    range: tuple[float, float] | None = None
    labels: tuple[str, ...] | dict[str, str] | None = None

    def columns(self, name: str) -> tuple[str, ...]:
        """The columns that hold the variable called `name`."""
        named = self.corners or (self.center, self.spread, self.left, self.right)
        return tuple(column for column in named if column is not None) or (name,)
