"""Inversion: the inputs for which a model gives a wanted output."""

from fnett.tasks.inversion.answers import Inversion, Solution
from fnett.tasks.inversion.solve import invert

__all__ = ["Inversion", "Solution", "invert"]
