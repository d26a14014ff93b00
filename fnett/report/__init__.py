"""Comparisons, claims and plots, all drawn from stored results."""
