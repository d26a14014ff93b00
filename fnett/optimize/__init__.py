"""Solvers over flat vectors and callables. They never see a model."""
