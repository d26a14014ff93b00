"""Models that put rows of numbers into groups."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

from fnett.arrays import Floats, Ints
from fnett.interfaces.model import Model


class Assignment(NamedTuple):
    clusters: Ints
    columns: Mapping[str, Any]
    """What else `predict` writes for each row, such as its unit on a map."""
    scores: Mapping[str, float]
    """The scores that only this kind of model has."""


class Clusterer(Model):
    """Its `c_core` defines `static int core(const double *x)`, which returns one row's cluster."""

    @abstractmethod
    def assign(self, inputs: Floats) -> Assignment:
        """For (rows, features) in original units."""
