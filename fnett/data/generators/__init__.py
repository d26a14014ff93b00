"""Synthetic data sets, each a frozen set of options that makes a table."""
