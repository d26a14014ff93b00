"""Chains of equations over fuzzy numbers: parsed into a graph, and extended to each cut exactly."""
