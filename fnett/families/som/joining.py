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
        self._sample, self._ranked = sample, mixture.ranked
        self._is_coarse, self._leniency = is_coarse, leniency
        self.sizes: list[int] = np.bincount(mixture.ranked[0], minlength=len(mixture)).tolist()
        order = np.argsort(mixture.ranked[0], kind="stable")
        self._members = np.split(sample.blurred[order], np.cumsum(self.sizes)[:-1])
        self.groups = [own if size >= tuning.FEWEST_ROWS else STRAY for own, size in enumerate(self.sizes)]
        # Directions with hardly any width would make most of the difference between components' densities.
        self._peaks = gaussians.log_peaks(np.diag(np.diagonal(gaussians.shared)) / 10).tolist()
        self._link()

    def _link(self) -> None:
        """Find the `pairs` that are some row's likeliest two components, those with most such rows first.

        Stray components are passed over, but their rows still count in the valleys that they lie in.
        """
        is_stray, ranked = np.equal(self.groups, STRAY), self._ranked.copy()
        if (again := is_stray[ranked].any(axis=0)).any() and len(kept := np.flatnonzero(~is_stray)) > 1:
            logs = self._sample.terms[again] @ self._gaussians.coefficients(self._sample)[:, kept]
            ranked[:, again] = kept[np.argsort(-logs, axis=1)[:, :2]].T
        codes = ranked.min(axis=0) * len(is_stray) + ranked.max(axis=0)
        pairs, counts = np.unique(codes, return_counts=True)
        self.pairs = [
            divmod(pair, len(is_stray)) for pair in pairs[np.argsort(-counts, kind="stable")].tolist()
        ]
        loose = is_stray[self._ranked[0]]
        self._loose_rows, self._loose_pairs = self._sample.blurred[loose], codes[loose]
        self._valleys: dict[tuple[int, int], tuple[Valley, float]] = {}

    def _valley(self, a: int, b: int) -> tuple[Valley, float]:
        """The valley on Fisher's line between two components, and their likeness."""
        if (a, b) not in self._valleys:
            means, (first, second) = self._gaussians.means[[a, b]], self._gaussians.covariances[[a, b]]
            line, sides = (
                np.linalg.solve(first + second, means[1] - means[0]),
                [self._members[a], self._members[b]],
            )
            if len(loose := self._loose_rows[self._loose_pairs == a * len(self.sizes) + b]):
                halves = np.digitize(loose @ line, np.linspace(means[0] @ line, means[1] @ line, 3))
                sides = [np.vstack([own, loose[halves == half]]) for half, own in enumerate(sides, 1)]
            likeness = _likeness(first, second) if len(self._gaussians.form.covariances) > 1 else 1.0
            self._valleys[a, b] = Valley(sides[0], sides[1], line), likeness
        return self._valleys[a, b]

    def margin(self, a: int, b: int, is_settled: bool) -> float:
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
        # A line across a bend piles rows up at both ends. So unlike components gain less by their shape,
        # and coarse ones, which may hold a bend themselves, lose by it in full.
        least, most = tuning.SHAPE_RANGE
        evenness = max(1 - abs(self._peaks[a] - self._peaks[b]), 0)  # a box has one height
        least = -math.inf if self._is_coarse else least * evenness
        by_gap = fewer >= tuning.FEWEST_BY_GAP or not is_settled  # until then, a small group may yet grow
        return valley.margin(needed - self._leniency, least, most * likeness, by_gap)

    def join(self, a: int, b: int) -> None:
        """Unite two components' groups, unless the sparser component is itself the valley between them."""
        saddle = min(a, b, key=self._peaks.__getitem__)
        lower, higher = sorted((self.groups[a], self.groups[b]), key=self._peaks.__getitem__)
        variance = (1 + len(self._gaussians.shared) / 2) * (1 / self.sizes[lower] + 1 / self.sizes[saddle])
        if self._peaks[lower] - self._peaks[saddle] < tuning.BACKGROUND + 2 * math.sqrt(variance):
            self.groups = [higher if own == lower else own for own in self.groups]
        else:
            self.groups[saddle] = STRAY
            self._link()

    def parts(self, a: int, b: int) -> bool:
        return self.groups[a] != self.groups[b] and STRAY not in (self.groups[a], self.groups[b])


def join(
    sample: Sample, mixture: Mixture, fewest_rows: float, is_coarse: bool = False, leniency: float = 0.0
) -> Groups:
    """Each component's group. One with under `fewest_rows` is `STRAY`.

    `is_coarse` says that a mixture of more components is likelier. `leniency` lowers what a valley needs.
    """
    joining, failed = _Joining(sample, mixture, is_coarse, leniency), -math.inf
    is_settled = False
    while True:  # a larger group needs more evidence, so every join reopens the question
        passed, before = math.inf, list(joining.groups)
        for a, b in joining.pairs:
            if joining.parts(a, b):
                if (margin := joining.margin(a, b, is_settled)) > 0:
                    passed = min(passed, margin)
                else:
                    joining.join(a, b)
                    failed = margin
        if is_settled and joining.groups == before:
            break
        is_settled |= joining.groups == before
    groups = np.array(joining.groups)
    groups[np.bincount(groups + 1, joining.sizes)[groups + 1] < fewest_rows] = STRAY
    return Groups(groups, passed if len(set(groups.tolist()) - {STRAY}) > 1 else failed)
