"""Fuzzy numbers: one array type of alpha-cuts, its arithmetic, its text form and its words."""

from fnett.fuzzy.array import DEFAULT_CUTS, MOST_CUTS, FuzzyArray, alpha_levels

__all__ = ["DEFAULT_CUTS", "MOST_CUTS", "FuzzyArray", "alpha_levels"]
