"""Inversion: the inputs for which a model gives a wanted output."""

from fnett.inversion.answers import Inversion, Solution
from fnett.inversion.solve import invert

__all__ = ["Inversion", "Solution", "invert"]
