"""Gaussian mixtures of falling size, from the cells of a map's units down to one Gaussian."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.som import mixture_kernels as kernels
from fnett.families.som import tuning
from fnett.families.som.cells import sum_by
from fnett.families.som.sample import Sample


class _Form(NamedTuple):
    """Covariances of one form."""

    cost: float
    """sum_k n_k log|C_k|, plus log(n) for each parameter."""
    covariances: Floats
    """(components, p, p), or (1, p, p) if they share one."""
    parameters: float
    """For each component."""


@dataclass(frozen=True)
class Gaussians:
    """The maximisation step, with covariances in the form that has the best BIC.

    The forms are round, diagonal and full, and each is either shared or a component's own.
    """

    counts: Floats
    means: Floats
    form: _Form
    shared: Floats
    """(p, p): the best covariance for all components together."""
    floor: Floats
    """(p, p): part of every covariance. It is the blur, and a least width for columns that are functions."""
    cost: float
    """sum_k n_k (log|C_k| / 2 - log(n_k / n)) + parameters log(n) / 2. Here a column may be noise."""

    @classmethod
    def fitted(cls, sample: Sample, sums: Floats) -> Self:
        (n, p), k = sample.rows.shape, len(sums)
        counts, means = sums[:, 0], sums[:, 1 : p + 1] / sums[:, :1]
        scatters, (first, second), eye = np.empty((k, p, p)), sample.lower, np.eye(p)
        scatters[:, first, second] = scatters[:, second, first] = sums[:, p + 1 :]
        scatters -= sums[:, 1 : p + 1, None] * means[:, None]
        pooled = scatters.sum(axis=0, keepdims=True) / max(n - k, 1)
        floor = sample.blur + eye * (tuning.THINNEST * pooled[0] + 1e-9 * sample.variances)
        own = (scatters + tuning.PRIOR_ROWS * pooled) / (counts - 1 + tuning.PRIOR_ROWS)[:, None, None]
        price, best, least = np.log(n), [], np.inf
        for full, rows in (pooled + floor, np.array([n])), (own + floor, counts):
            variances, copies = full.diagonal(axis1=1, axis2=2), len(rows)
            spread = variances.sum(axis=1) / p
            fits = [(p * rows @ np.log(spread), spread[:, None, None] * eye, 1.0)]
            if not sample.rotated:
                by_column = rows @ np.log(variances)
                fits.append((by_column.sum(), variances[:, None] * eye, p))
                # Noise is no form to go on with: EM never gives a column back that it has once ignored.
                as_noise = n * np.log(sample.variances) + 2 * price
                least = min(least, np.minimum(by_column + (copies + k) * price, as_noise).sum())
            if n > k + 2 * p * copies:
                fits.append((rows @ np.linalg.slogdet(full)[1], full, p * (p + 1) / 2))
            forms = (
                _Form(fit + (copies * size + k * p) * price, C, p + size * copies / k)
                for fit, C, size in fits
            )
            best.append(min(forms, key=lambda form: form.cost))
        form = min(best, key=lambda form: form.cost)
        cost = (min(least, form.cost) + k * price) / 2 - counts @ np.log(counts / n)
        return cls(counts, means, form, best[0].covariances[0], floor, cost if k <= max(n / 2, 1) else np.inf)

    @cached_property
    def covariances(self) -> Floats:
        return np.broadcast_to(self.form.covariances, (len(self.counts), *self.shared.shape))

    def log_peaks(self, widening: Floats | float = 0.0) -> Floats:
        """The log density of each component at its mean, up to a constant."""
        peaks: Floats = np.log(self.counts) - np.linalg.slogdet(self.form.covariances + widening)[1] / 2
        return peaks

    def coefficients(self, sample: Sample) -> Floats:
        """(terms, components), by which `sample.terms` give log densities, averaged over the floor."""
        precisions, (first, second) = np.linalg.inv(self.form.covariances), sample.lower
        p = len(self.shared)
        coefficients = np.empty((len(self.counts), 1 + p + len(first)))
        linear = coefficients[:, 1 : p + 1] = (precisions @ self.means[:, :, None])[:, :, 0]
        offsets = np.vecdot(linear, self.means) + (precisions * self.floor).sum(axis=(1, 2))
        coefficients[:, 0] = self.log_peaks() - offsets / 2
        coefficients[:, p + 1 :] = precisions[:, first, second] * np.where(first == second, -0.5, -1)
        return coefficients.T


@dataclass(frozen=True)
class Mixture:
    gaussians: Gaussians
    sums: Floats
    """(components, terms): the rows' terms, weighted by their responsibilities."""
    ranked: Ints
    """(2, n): each row's likeliest component, and the next."""
    bic: float
    """Minus the log-likelihood, plus log(n) / 2 for each parameter, up to a constant. Lower is likelier."""

    def __len__(self) -> int:
        return len(self.sums)

    @classmethod
    def fitted(cls, sample: Sample, sums: Floats) -> Self:
        """Expectation-maximisation from the components that `sums` describe. One that empties is dropped."""
        ranked, last, steps = np.empty((2, len(sample)), np.int64), -np.inf, 0
        gaussians = Gaussians.fitted(sample, sums)
        if len(sums) == 1:
            return cls(gaussians, sums, np.zeros_like(ranked), gaussians.cost)
        while True:
            sums, steps = np.zeros_like(sums), steps + 1
            log_densities = sample.terms @ gaussians.coefficients(sample)
            likelihood, entropy = kernels.expect(log_densities, sample.terms, ranked, sums)
            emptied = sums[:, 0] < min(0.5, 1 / len(sums))
            sums = sums[~emptied]
            gaussians = Gaussians.fitted(sample, sums)
            settled = steps >= tuning.EM_STEPS or abs(likelihood - last) < tuning.EM_GAIN * len(sums)
            if settled and not emptied.any():
                return cls(gaussians, sums, ranked, gaussians.cost - entropy)
            last = likelihood

    def merged(self, keep: int) -> Floats:
        """The sums of `keep` components, made by merging the pair that loses least, again and again."""
        gaussians = self.gaussians
        if len(gaussians.form.covariances) == 1:
            whitened = gaussians.means @ np.linalg.cholesky(np.linalg.inv(gaussians.shared))
            heirs = _ward(gaussians.counts.copy(), whitened, keep)
        else:
            shared = np.ascontiguousarray(gaussians.shared)
            heirs = kernels.merge(self.sums, shared, gaussians.floor, tuning.PRIOR_ROWS + len(shared), keep)
        return sum_by(self.sums, heirs)


def _ward(counts: Floats, means: Floats, keep: int) -> Ints:
    """Each component's heir under Ward's loss, |m_a - m_b|^2 / (1 / n_a + 1 / n_b). It spoils both arrays."""
    heirs, size = np.arange(len(counts)), len(counts)
    losses = np.square(means[:, None] - means).sum(axis=2) / np.add.outer(1 / counts, 1 / counts)
    np.fill_diagonal(losses, np.inf)
    for _ in range(size - keep):
        a, b = divmod(int(losses.argmin()), size)
        counts[a] += counts[b]
        means[a] += counts[b] / counts[a] * (means[b] - means[a])
        heirs[heirs == b] = a
        losses[b] = losses[:, b] = np.inf
        others = losses[a] < np.inf
        own = np.square(means - means[a]).sum(axis=1) / (1 / counts + 1 / counts[a])
        losses[a, others] = losses[others, a] = own[others]
    return heirs


def _shrinking(sample: Sample, mixture: Mixture, share: float, fewest: int) -> Iterator[Mixture]:
    while len(mixture) > fewest:
        keep = max(min(round(share * len(mixture)), len(mixture) - 1), fewest)
        yield (mixture := Mixture.fitted(sample, mixture.merged(keep)))


def ladder(sample: Sample, cells: Ints) -> list[Mixture]:
    """Mixtures of ever fewer components, from one for each of the rows' `cells` down to a single one."""
    first = Mixture.fitted(sample, sample.sums(cells))
    return [first, *_shrinking(sample, first, tuning.KEPT_SHARE, 1)]


def likeliest(mixtures: list[Mixture]) -> int:
    return int(np.argmin([mixture.bic for mixture in mixtures]))


def filled_in(sample: Sample, mixtures: list[Mixture]) -> list[Mixture]:
    """The ladder, with a size that it skipped next to its likeliest mixture if that is likelier still."""
    best = likeliest(mixtures)
    between = [
        mixture
        for finer, coarser in itertools.pairwise(mixtures[max(best - 1, 0) : best + 2])
        if len(finer) <= tuning.MOST_FILLED_IN
        for mixture in _shrinking(sample, finer, tuning.CLOSE_SHARE, len(coarser) + 1)
    ]
    if not between or between[likeliest(between)].bic >= mixtures[best].bic:
        return mixtures
    return sorted([*mixtures, between[likeliest(between)]], key=len, reverse=True)
