"""Figures of the cluster task."""

from collections.abc import Iterator

from fnett.interfaces.plots import Plot
from fnett.report.plots.subject import Subject


def plots(subject: Subject) -> Iterator[Plot]:
    return iter(())
