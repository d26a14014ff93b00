"""The paper's genetic search over a space of inputs, then a local polish of its most promising regions."""

from collections.abc import Iterator, Sequence

import numpy as np

from fnett.arrays import Floats
from fnett.inversion.space import Space
from fnett.numerics.genetic import fittest, generations
from fnett.numerics.loop import Point, minimise
from fnett.numerics.sequential_lp import sequential_lp

_POPULATION = 150
_DRAWS_WHERE_SMALL = 5
_GENERATIONS = 60
_POLISH_STEPS = 40
_EXACT = 1e-8
_NICHE = 0.1
"""Starts for the polish differ by this share of some input's range."""
_PRICES = (0.03, 1e-4)
"""What a change to the case costs, in error: much at first, to find a short way, then next to nothing."""
_ENDS_IN_A_BLOCK = 2**20


def candidates(
    space: Space, count: int, rng: np.random.Generator, hints: Sequence[Floats]
) -> Iterator[Floats]:
    """About `count` polished individuals from different regions, the most promising first.

    `hints` are the outlines of near misses in simpler spaces, which are polished too.
    """
    problem = space.problem
    drawn = space.sample(_POPULATION * (_DRAWS_WHERE_SMALL if space.is_small else 1), rng)
    drawn = drawn[np.argsort(_losses(space, drawn), kind="stable")]
    history = generations(
        lambda genes: _losses(space, genes),
        drawn[:_POPULATION],
        rng,
        low=space.low,
        high=space.high,
        whole=space.whole,
    )
    # The last generation crowds into one region. The best first draws stand for those that it gave up.
    goal = 0 if problem.near else 1e-3
    best = minimise(fittest(history), steps=_GENERATIONS, goal=goal, patience=8, tolerance=0.05)
    starts = space.ordered(np.vstack([best.x, *map(space.genes_of, hints if space.run > 1 else []), drawn]))
    if len(examples := space.examples()):  # the polish moves little, so these end near the training rows
        examples[:, space.whole] = starts[0, space.whole]
        for genes in examples[np.argsort(_losses(space, examples))[: count + 1 : 2]]:
            yield _polished(space, genes)
    if problem.near:
        starts = np.vstack([space.origin.clip(space.low, space.high), starts])
    for _ in range(count):
        if len(starts):
            yield _polished(space, starts[0])
            starts = starts[np.abs(starts - starts[0]).max(axis=1) > _NICHE]


def _losses(space: Space, genes: Floats) -> Floats:
    """All misses count here, as the largest alone gives a search little to follow."""
    problem, losses = space.problem, []
    for block in _blocks(space, genes):
        outlines = space.outlines(block)
        misses = np.linalg.norm(problem.shortfalls(outlines).clip(0), axis=1)
        change = problem.distances(outlines, space.problem.given).sum(axis=1) if problem.near else 0.0
        losses.append(misses + _PRICES[-1] * change)
    return np.concatenate(losses)


def _blocks(space: Space, genes: Floats) -> list[Floats]:
    return np.array_split(
        genes, min(1 + len(genes) * space.problem.given.size // _ENDS_IN_A_BLOCK, len(genes))
    )


def _polished(space: Space, genes: Floats) -> Floats:
    if space.whole.any():
        genes = minimise(_better_words(space, genes), steps=10 * _POLISH_STEPS).x
    if space.whole.all():
        return genes
    on_target = nearer = _slide(space, genes, price=0)
    if space.problem.near:
        for price in _PRICES:
            nearer = _slide(space, nearer, price)
    both = np.array([on_target, nearer])
    return np.asarray(both[_losses(space, both).argmin()])


def _slide(space: Space, genes: Floats, price: float) -> Floats:
    """Polish the genes that are not whole."""
    problem, real = space.problem, ~space.whole

    def completed(points: Floats) -> Floats:
        individuals = np.repeat(genes[None], len(points), axis=0)
        individuals[:, real] = points
        return individuals

    def misses(points: Floats) -> Floats:
        blocks = _blocks(space, completed(points))
        return np.concatenate([problem.shortfalls(space.outlines(block)) for block in blocks])

    solver = sequential_lp(
        misses,
        genes[real],
        low=space.low[real],
        high=space.high[real],
        run=space.run,
        origin=space.origin[real] if price else None,
        price=price / space.run,
    )
    best = minimise(solver, steps=_POLISH_STEPS, goal=_EXACT, patience=3, tolerance=1e-3)
    return np.asarray(completed(best.x[None])[0])


def _better_words(space: Space, genes: Floats) -> Iterator[Point]:
    """Descend by changing one label. Near a case, a step may also put back one that was changed."""
    moves = [
        (gene, label) for gene in np.flatnonzero(space.whole) for label in range(int(space.high[gene]) + 1)
    ]
    moved, labels = np.array(moves).T
    loss = float(_losses(space, genes[None])[0])
    while True:
        yield Point(genes, loss)
        undone = space.whole & (genes != space.origin) & space.problem.near
        for starts in (genes[None], np.where(np.eye(len(genes), dtype=bool)[undone], space.origin, genes)):
            neighbours = starts[:, None].repeat(len(moves), axis=1)
            neighbours[:, np.arange(len(moves)), moved] = labels
            neighbours = np.vstack([genes, *neighbours])
            losses = _losses(space, neighbours)
            if losses.min() < loss - 1e-12:
                genes, loss = neighbours[losses.argmin()], float(losses.min())
                break
        else:
            return
