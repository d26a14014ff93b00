"""From a map's cells to clusters: groups of Gaussians with no valley of density between them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.som import tuning
from fnett.families.som.joining import STRAY, join
from fnett.families.som.mixture import Mixture, filled_in, ladder, likeliest
from fnett.families.som.sample import Sample, Survey
from fnett.families.som.strands import strands
from fnett.numerics.kmeans import relative_distances
from fnett.numerics.pca import principal_axes

_SMALLEST_HALF = 0.1  # whoever asks for more clusters does not mean a few outliers
_CONTACT_ROWS = 5  # whose distances make the gap between two clusters, so that one stray row does not


class Clusters(NamedTuple):
    labels: Ints
    """For each row of the sample, from 0 up, or `STRAY`."""
    runner_up: int | None = None
    """The count that the closest decision would have given, had it gone the other way."""


def _numbered(labels: Ints) -> Ints:
    numbers: Ints = np.unique(np.append(labels, STRAY), return_inverse=True)[1][:-1] - 1
    return numbers


def _divide(
    sample: Sample, mixtures: list[Mixture], fewest_rows: float, leniency: float, margins: list[float]
) -> Ints:
    """Cut at the valleys of the likeliest mixture, or else of the next coarser one that has any.

    Small components follow bends, and large ones have the rows to show a shallow valley. So each group is
    then divided in the same way. Each decision adds its margin to `margins`: above 0 for a cut.
    """
    best = likeliest(mixtures)
    if best:
        margins.append(mixtures[best].bic - mixtures[best - 1].bic)
    margin = -math.inf
    for mixture in (mixture for mixture in mixtures[best:] if len(mixture) > 1):
        groups, margin = join(sample, mixture, fewest_rows, mixture is not mixtures[best], leniency)
        if len(found := np.unique(groups[groups != STRAY])) > 1:
            break
    else:
        margins.append(min(margin, 0))
        return np.zeros(len(sample), np.int64)
    margins.append(margin)
    labels, components = np.full(len(sample), STRAY), mixture.ranked[0]
    for group in found:
        own, parts = groups[components] == group, np.zeros(1, np.int64)
        if np.count_nonzero(groups == group) > 1:
            part = sample.take(own)
            parts = _divide(part, ladder(part, components[own]), fewest_rows, leniency, margins)
        labels[own] = np.where(parts == STRAY, STRAY, parts + labels.max() + 1)
    return labels


def _fewer(rows: Floats, labels: Ints, count: int) -> Ints:
    """Join the two clusters with the narrowest gap between them, until `count` are left."""
    members = [rows[labels == label] for label in range(labels.max() + 1)]
    gaps = np.full((len(members), len(members)), np.inf)
    for a, own in enumerate(members):
        for b, other in enumerate(members[:a]):
            squares = relative_distances(own, other).min(axis=1) + np.vecdot(own, own)
            gaps[a, b] = np.sort(squares)[:_CONTACT_ROWS].mean()
    heirs = np.arange(len(members))
    for _ in range(len(members) - count):
        a, b = divmod(int(np.where(heirs[:, None] == heirs, np.inf, gaps).argmin()), len(gaps))
        heirs[heirs == heirs[a]] = heirs[b]
    return _numbered(np.where(labels == STRAY, STRAY, heirs[labels]))


def _halves(sample: Sample, cells: Ints) -> Iterator[tuple[float, Ints]]:
    """Ways to cut rows in two, each with what it gains in BIC over one Gaussian."""
    if np.ptp(sample.rows, axis=0).any():
        *finer, whole = ladder(sample, cells)
        across = (sample.rows @ principal_axes(sample.rows)[1][0] > 0).astype(np.int64)
        yield -1e300, across
        for pair in *finer[-1:], Mixture.fitted(sample, sample.sums(across)):
            if len(pair) == 2 and _SMALLEST_HALF < pair.ranked[0].mean() < 1 - _SMALLEST_HALF:
                yield whole.bic - pair.bic, pair.ranked[0]


def _more(sample: Sample, cells: Ints, labels: Ints, count: int) -> Ints:
    """Halve the cluster that two Gaussians suit best, until there are `count` or only equal rows are left."""
    labels, cuts = labels.copy(), dict[int, tuple[float, Ints]]()
    while labels.max() + 1 < count:
        for label in set(range(labels.max() + 1)) - set(cuts):
            ways = _halves(sample.take(labels == label), cells[labels == label])
            cuts[label] = max(ways, key=lambda way: way[0], default=(-math.inf, labels))
        gain, sides = cuts.pop(best := max(cuts, key=lambda label: cuts[label][0]))
        if gain == -math.inf:
            break
        labels[labels == best] = np.where(sides, labels.max() + 1, best)
    return labels


def gaussian_clusters(survey: Survey, mixtures: list[Mixture], min_share: float) -> Clusters:
    """A cluster for each component of the likeliest mixture, with no regard to valleys."""
    if survey.patterns is not None:
        return Clusters(survey.patterns)
    mixtures = sorted(filled_in(survey.sample, mixtures), key=lambda mixture: mixture.bic)
    labels = mixtures[0].ranked[0]
    sizes = np.bincount(labels)
    kept = (sizes >= min_share * len(labels)) | (np.arange(len(sizes)) == sizes.argmax())
    return Clusters(
        _numbered(np.where(kept[labels], labels, STRAY)), len(mixtures[1]) if mixtures[1:] else None
    )


def find_clusters(survey: Survey, mixtures: list[Mixture], min_share: float, count: int | None) -> Clusters:
    """The clusters of a survey's rows, given the `ladder` of their mixtures. `count` sets their number."""
    sample, margins = survey.sample, list[float]()
    mixtures, fewest_rows = filled_in(sample, mixtures), min_share * len(sample)
    if (labels := survey.patterns) is None:
        labels = _divide(sample, mixtures, fewest_rows, 0.0, margins)
        if not labels.any():
            labels = strands(sample.blurred)
    found = int(labels.max()) + 1
    if count is None or count == found:
        is_weak = min(margins, key=abs, default=0) > 0
        return Clusters(labels, None if survey.patterns is not None else found - 1 if is_weak else found + 1)
    if found < count and survey.patterns is None:
        labels = max(labels, _divide(sample, mixtures, fewest_rows, tuning.EVIDENCE, []), key=np.max)
    if labels.max() + 1 < count:
        return Clusters(_more(sample, mixtures[0].ranked[0], labels, count), found)
    return Clusters(_fewer(sample.rows, labels, count), found)
