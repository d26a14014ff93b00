"""What both trainers need to descend on mini-batches: shuffled rows, and arrays packed into one vector."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.numerics.loop import Point


def shuffled_batches(rows: int, size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Pass after pass over all rows, each in a new order, in nearly equal batches of at most `size`."""
    count = math.ceil(rows / size)
    while True:
        order = rng.permutation(rows)
        yield from (order[start::count] for start in range(count))


def rounds(points: Iterator[Point], length: int) -> Iterator[Point]:
    """The start, then every `length`th point with the mean loss of the batches that led to it."""
    yield next(points)
    while True:
        total = 0.0
        for point in itertools.islice(points, length):
            total += point.loss
        yield Point(point.x, total / length)


class Packing:
    """Arrays of the given shapes for each of several networks, as one flat vector, network after network."""

    def __init__(self, *shapes: tuple[int, ...]) -> None:
        ends = list(itertools.accumulate(map(math.prod, shapes), initial=0))
        self.size = ends[-1]
        self._parts = [
            (slice(*span), (-1, *shape)) for span, shape in zip(itertools.pairwise(ends), shapes, strict=True)
        ]

    def unpack(self, vector: Floats) -> list[Floats]:
        table = vector.reshape(-1, self.size)
        return [table[:, span].reshape(shape) for span, shape in self._parts]

    @staticmethod
    def pack(arrays: Sequence[Floats]) -> Floats:
        return np.concatenate([array.reshape(len(array), -1) for array in arrays], axis=1).ravel()
