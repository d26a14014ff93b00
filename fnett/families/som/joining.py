"""Joining a mixture's components into groups, wherever no valley parts two neighbours."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.som import tuning
from fnett.families.som.mixture import Mixture
from fnett.families.som.sample import Sample
from fnett.families.som.valleys import Valley

STRAY = -1
"""The group of outliers and of background noise. They get their clusters from the nearest unit."""


class Groups(NamedTuple):
    of_components: Ints
    margin: float
    """By how much the weakest valley between groups passed, or else by how much the last one failed."""


def _likeness(first: Floats, second: Floats) -> float:
    """1 for covariances that differ only in size, and down to 0 as their shapes or directions part."""
    logs = np.log(np.abs(np.linalg.eigvals(np.linalg.solve(first, second))))
    return max(1 - float(logs.std()) / tuning.BEND, 0.0)


class _Joining:
    """A group is named by its densest component."""

    def __init__(self, sample: Sample, mixture: Mixture, is_coarse: bool, leniency: float) -> None:
        gaussians = self._gaussians = mixture.gaussians
        self._is_coarse, self._leniency = is_coarse, leniency
        self.sizes: list[int] = np.bincount(mixture.ranked[0], minlength=len(mixture)).tolist()
        self._members = np.split(
            sample.blurred[np.argsort(mixture.ranked[0], kind="stable")], np.cumsum(self.sizes)[:-1]
        )
        self.groups = [own if size >= tuning.FEWEST_ROWS else STRAY for own, size in enumerate(self.sizes)]
        self._valleys: dict[tuple[int, int], tuple[Valley, float]] = {}
        # Directions with hardly any width would make most of the difference between components' densities.
        self._peaks = gaussians.log_peaks(np.diag(np.diagonal(gaussians.shared)) / 10).tolist()

    def _valley(self, a: int, b: int) -> tuple[Valley, float]:
        """The valley on Fisher's line between two components, and their likeness."""
        if (a, b) not in self._valleys:
            gaussians = self._gaussians
            first, second = gaussians.covariances[a], gaussians.covariances[b]
            likeness = _likeness(first, second) if len(gaussians.form.covariances) > 1 else 1.0
            line = np.linalg.solve(first + second, gaussians.means[b] - gaussians.means[a])
            self._valleys[a, b] = Valley(self._members[a], self._members[b], line), likeness
        return self._valleys[a, b]

    def margin(self, a: int, b: int) -> float:
        """The evidence of a valley between two components, less what their groups need to stay apart."""
        (valley, likeness), sizes, groups = self._valley(a, b), self.sizes, self.groups
        parts = [
            [size for size, own in zip(sizes, groups, strict=True) if own == groups[end]] for end in (a, b)
        ]
        (fewer, more), joints = sorted(map(sum, parts)), len(parts[0]) + len(parts[1]) - 1
        needed = (
            tuning.EVIDENCE
            + tuning.FITTING_PRICE * min(self._gaussians.form.parameters / min(sizes[a], sizes[b]), 3)
            + math.log((fewer + more) / (2 * fewer))  # a small clump could have been in many places
            + math.log(joints)  # and so could a gap in a long group
        )
        if joints == 1:  # among many Gaussians that stand alone, one more is no surprise
            alone = sum(count == 1 for own, count in Counter(groups).items() if own != STRAY)
            needed -= likeness * math.log(alone - 1)
        # A line across a bend piles rows up at both ends. So unlike components gain nothing by their shape,
        # and coarse ones, which may hold a bend themselves, lose by it in full.
        least, most = tuning.SHAPE_RANGE
        return valley.margin(
            needed - self._leniency, -math.inf if self._is_coarse else least, most * likeness
        )

    def join(self, a: int, b: int) -> None:
        """Unite two components' groups, unless the sparser component is itself the valley between them."""
        saddle = min(a, b, key=self._peaks.__getitem__)
        lower, higher = sorted((self.groups[a], self.groups[b]), key=self._peaks.__getitem__)
        variance = (1 + len(self._gaussians.shared) / 2) * (1 / self.sizes[lower] + 1 / self.sizes[saddle])
        if self._peaks[lower] - self._peaks[saddle] < tuning.BACKGROUND + 2 * math.sqrt(variance):
            self.groups = [higher if own == lower else own for own in self.groups]
        else:
            self.groups[saddle] = STRAY

    def parts(self, a: int, b: int) -> bool:
        return self.groups[a] != self.groups[b] and STRAY not in (self.groups[a], self.groups[b])


def _neighbours(mixture: Mixture) -> list[tuple[int, int]]:
    """The pairs of components that are some row's likeliest two, those with most such rows first."""
    first, second = np.sort(mixture.ranked, axis=0)
    pairs, counts = np.unique(first * len(mixture) + second, return_counts=True)
    return [divmod(pair, len(mixture)) for pair in pairs[np.argsort(-counts, kind="stable")].tolist()]


def join(
    sample: Sample, mixture: Mixture, fewest_rows: float, is_coarse: bool = False, leniency: float = 0.0
) -> Groups:
    """Each component's group. One with under `fewest_rows` is `STRAY`.

    `is_coarse` says that a mixture of more components is likelier. `leniency` lowers what a valley needs.
    """
    joining, pairs, failed = _Joining(sample, mixture, is_coarse, leniency), _neighbours(mixture), -math.inf
    while True:  # a larger group needs more evidence, so every join reopens the question
        passed, before = math.inf, list(joining.groups)
        for a, b in pairs:
            if joining.parts(a, b):
                if (margin := joining.margin(a, b)) > 0:
                    passed = min(passed, margin)
                else:
                    joining.join(a, b)
                    failed = margin
        if joining.groups == before:
            break
    groups = np.array(joining.groups)
    groups[np.bincount(groups + 1, joining.sizes)[groups + 1] < fewest_rows] = STRAY
    return Groups(groups, passed if len(set(groups.tolist()) - {STRAY}) > 1 else failed)
