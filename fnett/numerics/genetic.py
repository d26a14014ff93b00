"""A real-coded genetic algorithm with elitism, which scores a whole population at once."""

from collections.abc import Callable, Iterator

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.numerics.loop import Point

_ELITE_SHARE = 0.05
_TOURNAMENT = 3
_MUTATION = 0.4
_REACH = 0.75
"""How far beyond either parent a child may lie, in distances between the two."""


def generations(
    losses: Callable[[Floats], Floats],
    population: Floats,
    rng: np.random.Generator,
    *,
    low: Floats,
    high: Floats,
    whole: Bools | None = None,
) -> Iterator[tuple[Floats, Floats]]:
    """Each generation, (individuals, genes), and its losses, best first.

    Parents win tournaments. Half of the children lie on the line through their parents, which follows
    slanted valleys, and half blend them gene by gene. In some children a few genes mutate by normal
    steps, on any scale from a thousandth of their range up. Genes stay in `low..high`, those marked `whole`
    are integers, and a loss that is not finite ranks last.
    """
    size, genes = population.shape
    elite = max(1, round(_ELITE_SHARE * size))
    born = size - elite

    def scored(individuals: Floats) -> tuple[Floats, Floats]:
        individuals = np.clip(
            individuals if whole is None else np.where(whole, np.rint(individuals), individuals), low, high
        )
        return individuals, np.nan_to_num(losses(individuals), nan=np.inf, posinf=np.inf)

    population, loss = scored(population)
    while True:
        order = np.argsort(loss, kind="stable")
        population, loss = population[order], loss[order]
        yield population, loss

        mother, father = population[rng.integers(size, size=(_TOURNAMENT, 2, born)).min(axis=0)]
        blend = rng.uniform(-0.5, 1.5, (born, genes))
        blend[: born // 2] = rng.uniform(-_REACH, 1 + _REACH, (born // 2, 1))
        children = mother + blend * (father - mother)

        mutated = (rng.random((born, 1)) < _MUTATION) & (rng.random((born, genes)) < 2 / genes)
        reach = (high - low) * 10 ** rng.uniform(-3, -0.5, (born, 1))
        if whole is not None:
            reach = np.where(whole, np.maximum(reach, 1), reach)
        children, their_loss = scored(children + mutated * reach * rng.standard_normal((born, genes)))
        population = np.concatenate([population[:elite], children])
        loss = np.concatenate([loss[:elite], their_loss])


def fittest(history: Iterator[tuple[Floats, Floats]]) -> Iterator[Point]:
    """`generations` as a solver for `minimise`."""
    return (Point(population[0], float(loss[0])) for population, loss in history)
