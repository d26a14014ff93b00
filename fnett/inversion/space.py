"""The inputs that a search may try, and how genes stand for them."""

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_domain import INTERVAL, TRIANGLE
from fnett.errors import InputError
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import Cell
from fnett.fuzzy.column import outlines_of
from fnett.inversion.inputs import Input
from fnett.inversion.problem import InverseProblem

_FEW_GENES = 24


class Space:
    """Each free input has `run` genes, in units of its range.

    One gene slides the input's cell, which is pressed flat against its bounds. More genes are the ends of a
    new fuzzy number, from left to right, as far as the input's shape has them. The last gene of a category
    picks a label, and with `words` so does that of any input that has labels.
    """

    def __init__(self, problem: InverseProblem, run: int = 1, words: bool = False) -> None:
        self.problem, self.run = problem, run
        self._positions = [position for position, x in enumerate(problem.inputs) if x.free]
        self._free = free = [problem.inputs[position] for position in self._positions]
        self._low, self._high, self._unit = np.array([(x.low, x.high, x.unit) for x in free]).T[..., None]

        # An outline is linear in its cell's points, so one product cuts all inputs of all individuals.
        size = run if run > 1 else 4 if all(len(x.cell.points) == 4 for x in free) else 2 * problem.cuts
        self._bells = [x.cell.bell and size == 4 for x in free]
        self._start = outlines_of([x.cell for x in free], size // 2)
        bases = {bell: _basis(size, bell, problem.cuts) for bell in set(self._bells)}
        self._bases = np.array([bases[bell] for bell in self._bells])

        if run == 1:
            room = np.minimum(self._start[:, -1:] - self._start[:, :1], self._high - self._low)
            kept = np.minimum([[x.narrowest] for x in free], room)
            low, high = (
                (self._low + kept - self._start[:, -1:]) / self._unit,
                (self._high - kept - self._start[:, :1]) / self._unit,
            )
            origin = np.zeros_like(low)
        else:
            low, high = (
                np.zeros_like(self._start),
                ((self._high - self._low) / self._unit).repeat(run, axis=1),
            )
            origin = (self._start - self._low) / self._unit
        self.low, self.high, self.origin = low.ravel(), high.ravel(), origin.ravel()

        self._choices = {
            gene: _choices(x) for gene, x in enumerate(free) if x.is_category or (words and x.words.labels)
        }
        self._chosen = {
            gene: outlines_of(list(cells.values()), problem.cuts) for gene, cells in self._choices.items()
        }
        self.whole = np.isin(np.arange(len(self.low)) // run, list(self._choices))
        self.low[self.whole] = self.high[self.whole] = self.origin[self.whole] = 0
        for gene, cells in self._choices.items():
            own = list(cells).index(text) if (text := free[gene].text) in cells else 0
            self.high[self._last(gene)], self.origin[self._last(gene)] = len(cells) - 1, own

    def _last(self, place: int) -> int:
        """The last gene of a free input."""
        return (place + 1) * self.run - 1

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Individuals all over the space, narrow and wide. Near a case, most change only a few inputs."""
        shape = (count, len(self._free), self.run)
        shares = rng.random(shape)
        if self.run > 1:
            middle = rng.random((*shape[:2], 1))
            shares = np.sort(middle + rng.random((count, 1, 1)) ** 2 * (shares - middle))
        genes = self.low - self.whole / 2 + shares.reshape(count, -1) * (self.high - self.low + self.whole)
        if self.problem.near:
            kept = rng.random(shape[:2]) > len(self._free) ** -rng.random((count, 1))
            genes = np.where(kept.repeat(self.run, axis=1), self.origin, genes)
        return np.asarray(genes)

    @property
    def is_small(self) -> bool:
        """Whether random draws can cover it, so that more of them are worth their cost."""
        return len(self.low) <= _FEW_GENES

    def genes_of(self, outlines: Floats) -> Floats:
        """The individual nearest to these (inputs, ends) outlines. A category's ends are its number."""
        numbers = FuzzyArray.from_outline(outlines[self._positions])
        if self.run > 1:
            genes = (numbers.resample(self.run // 2).outline - self._low) / self._unit
        else:
            genes = (numbers.value - self._start.mean(axis=1))[:, None] / self._unit
            genes[list(self._choices)] = numbers.value[list(self._choices), None]
        return np.asarray(genes.ravel().clip(self.low, self.high))

    def examples(self) -> Floats:
        """Individuals like the training rows. There are none where answers are labels or near a case."""
        problem = self.problem
        if (
            problem.domain is None
            or problem.near
            or any(not self._free[g].is_category for g in self._choices)
        ):
            return np.empty((0, len(self.low)))
        return np.array([self.genes_of(corners) for corners in problem.domain.examples])

    def ordered(self, genes: Floats) -> Floats:
        return np.sort(genes.reshape(-1, len(self._free), self.run)).reshape(genes.shape)

    def _points(self, genes: Floats) -> Floats:
        """(individuals, free inputs, points of a cell)"""
        steps = self.ordered(genes).reshape(-1, len(self._free), self.run) * self._unit
        if self.run == 1:
            return np.asarray(np.clip(self._start + steps, self._low, self._high))
        points, middle = self._low + steps, self.run // 2
        shapes = np.array([[x.shape] for x in self._free])
        points = np.where(shapes & TRIANGLE, points, points[..., [0, -1]].repeat(middle, axis=-1))
        core = points[..., middle - 1 : middle + 1]
        is_core = (core[..., :1] <= points) & (points <= core[..., 1:])
        is_peak = is_core & (shapes & INTERVAL == 0)
        return np.asarray(np.where(is_peak, core.mean(axis=-1, keepdims=True), points))

    def outlines(self, genes: Floats) -> Floats:
        """(individuals, genes) to (individuals, inputs, 2 cuts)."""
        points = self._points(genes).swapaxes(0, 1)
        # Counted from the left end, equal points stay equal. Sorting only undoes rounding.
        free = np.sort(points[..., :1] + (points - points[..., :1]) @ self._bases)
        for gene, outlines in self._chosen.items():
            free[gene] = outlines[genes[:, self._last(gene)].astype(int)]
        result = np.repeat(self.problem.given[None], len(genes), axis=0)
        result[:, self._positions] = free.swapaxes(0, 1)
        return result

    def texts(self, genes: Floats, digits: int) -> list[str]:
        """One individual's inputs as cells, to so many digits of their ranges. Unmoved ones stay as given."""
        texts = [x.text or "" for x in self.problem.inputs]
        genes = self.ordered(genes)
        moved = np.abs(genes - self.origin).reshape(-1, self.run).max(axis=1) > 1e-9
        for gene, (x, points) in enumerate(zip(self._free, self._points(genes)[0].tolist(), strict=True)):
            if gene in self._choices:
                texts[self._positions[gene]] = list(self._choices[gene])[int(genes[self._last(gene)])]
            elif moved[gene] or not x.settled:
                places = digits - int(np.ceil(np.log10(x.unit)))
                rounded = (min(max(round(point, places), x.low), x.high) for point in points)
                texts[self._positions[gene]] = x.words.write(Cell(tuple(rounded), self._bells[gene]))
        return texts


def _basis(size: int, bell: bool, cuts: int) -> Floats:
    """(size, 2 cuts): the share of each of a cell's points in each end."""
    steps = outlines_of([Cell(tuple(row), bell) for row in np.triu(np.ones((size, size))).tolist()], cuts)
    return np.asarray(-np.diff(steps, axis=0, append=0))


def _choices(x: Input) -> dict[str, Cell]:
    """The labels inside the input's bounds, and its present value, from least to greatest."""
    cells = x.fitting_labels
    if x.text and x.settled:
        cells = {label: cell for label, cell in cells.items() if cell != x.cell} | {x.text: x.cell}
    if not cells:
        raise InputError(f"no label of {x.name} lies inside its bounds, {x.low:g} to {x.high:g}")
    return dict(sorted(cells.items(), key=lambda choice: float(np.mean(choice[1].points))))
