"""Solvers and linear algebra over plain arrays and callables. They never see a model."""
