"""Equations as one graph of operations, and the range of a node over boxes of the variables."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.errors import InputError
from fnett.fuzzy.extremes import least
from fnett.fuzzy.formula.intervals import OPERATIONS, Interval

MOST_NODES = 5000
_GRID_STEPS = 256
"""Shared among the axes that are searched."""
_SHRINKS = 9
"""A stride ends under 1e-9 of its box."""
_NUMBERS_IN_A_BLOCK = 2**21


class Node(NamedTuple):
    operation: str
    """One of `OPERATIONS`, or `variable` or `number`."""
    arguments: tuple[int, ...] = ()
    """Places of earlier nodes."""
    value: float = 0.0


class Graph:
    """The first nodes are the variables. Equal expressions share one node."""

    def __init__(self, variables: int) -> None:
        self.variables = variables
        self.nodes = [Node("variable", value=place) for place in range(variables)]
        self._places: dict[Node, int] = {}

    def add(self, operation: str, *arguments: int, value: float = 0.0) -> int:
        """The place of a node, which is made if it is new."""
        if operation == "*" and arguments[0] == arguments[1]:
            return self.add("^", arguments[0], self.number(2))
        node = Node(operation, arguments, value)
        if node not in self._places:
            if len(self._places) >= MOST_NODES:
                raise InputError(f"the equations have more than the limit of {MOST_NODES:,} operations")
            self._places[node] = len(self.nodes)
            self.nodes.append(node)
        return self._places[node]

    def number(self, value: float) -> int:
        return self.add("number", value=value)

    def paths(self, results: Sequence[int]) -> Counter[int]:
        """In how many ways each node leads to the results. Nodes that do not are left out."""
        paths = Counter(results)
        for place in range(max(results), -1, -1):
            for argument in self.nodes[place].arguments if place in paths else ():
                paths[argument] += paths[place]
        return paths

    def cuts(self, results: Sequence[int], lower: Floats, upper: Floats) -> Interval:
        """The ends of (rows, variables, cuts) to those of (rows, results, cuts)."""
        least, greatest = self.ranges(
            results, *(ends.mT.reshape(-1, self.variables) for ends in (lower, upper))
        )
        shape = (len(lower), lower.shape[-1], len(results))
        return least.reshape(shape).mT, greatest.reshape(shape).mT

    def ranges(self, results: Sequence[int], low: Floats, high: Floats) -> Interval:
        """(boxes, variables) to (boxes, results): each result's least and greatest value in each box.

        Both are NaN where the result is undefined or infinite anywhere in the box.
        """
        needed = sorted(self.paths(results))
        found, size = np.empty((2, len(low), len(results))), max(_NUMBERS_IN_A_BLOCK // len(needed), 1)
        with np.errstate(all="ignore"):
            for rows in (slice(start, start + size) for start in range(0, len(low), size)):
                values = self._enclosures(needed, low[rows].T.copy(), high[rows].T.copy())
                for place, result in enumerate(results):
                    found[:, rows, place] = self._tightened(result, values, np.isfinite(values[result][0]))
        found[:, ~np.isfinite(found).all(axis=0)] = np.nan
        return found[0], found[1]

    def _enclosures(self, needed: Sequence[int], low: Floats, high: Floats) -> dict[int, Interval]:
        """Interval arithmetic, which is too wide where a variable is repeated, but never too narrow."""
        values: dict[int, Interval] = {}
        for place in needed:
            operation, arguments, value = self.nodes[place]
            if not arguments:
                number = np.broadcast_to(value, low.shape[1:])
                values[place] = (number, number) if operation == "number" else (low[place], high[place])
                continue
            ends = OPERATIONS[operation].ends
            values[place] = ends(*(values[argument] for argument in arguments))
            # An argument that is too wide may reach a zero or a negative number that the true one never does.
            doubt = np.isnan(values[place][0]) & np.isfinite([values[a][0] for a in arguments]).all(axis=0)
            if doubt.any():
                values[place] = ends(*(self._tightened(argument, values, doubt) for argument in arguments))
        return values

    def _tightened(self, result: int, values: dict[int, Interval], rows: Bools) -> Interval:
        """The result's enclosure, with its true range in the given rows."""
        paths = self.paths([result])
        fuzzy = {
            place for place in paths if place < self.variables and (values[place][0] < values[place][1]).any()
        }
        # Interval arithmetic is exact for a node unless it is `tangled`: a variable occurs twice under it,
        # or occurs beside it too. The untangled nodes that occur twice are the axes to search.
        tangled: dict[int, Node] = {}
        for place in sorted(paths):
            inner = [argument for argument in self.nodes[place].arguments if argument in fuzzy]
            if inner:
                fuzzy.add(place)
            if any(argument in tangled or paths[argument] != paths[place] for argument in inner):
                tangled[place] = self.nodes[place]
        if not (tangled and rows.any()):
            return values[result]
        given = {argument for node in tangled.values() for argument in node.arguments} - tangled.keys()
        axes = sorted(place for place in given if place in fuzzy and paths[place] > 1)
        some = {place: (values[place][0][rows], values[place][1][rows]) for place in (*given, *tangled)}
        lower, upper = (np.array(end) for end in values[result])
        lower[rows], upper[rows] = _searched(tangled, axes, some)
        return lower, upper


def _trends(tangled: dict[int, Node], values: dict[int, Interval]) -> dict[int, tuple[Bools, Bools]]:
    """For each node, the rows in which the last one may rise with it, and those in which it may fall."""
    always = np.ones(len(values[max(tangled)][0]), dtype=bool)
    trends = {max(tangled): (always, ~always)}
    for place, node in reversed(tangled.items()):
        rises, falls = trends[place]
        slopes = OPERATIONS[node.operation].slopes(*(values[argument] for argument in node.arguments))
        for argument, (least_slope, most_slope) in zip(node.arguments, slopes, strict=True):
            up, down = ~(most_slope <= 0), ~(least_slope >= 0)
            rose, fell = trends.get(argument, (~always, ~always))
            trends[argument] = rose | rises & up | falls & down, fell | rises & down | falls & up
    return trends


def _searched(tangled: dict[int, Node], axes: Sequence[int], values: dict[int, Interval]) -> Interval:
    """The range of the last tangled node. An axis along which it is monotone needs only the right end."""
    trends = _trends(tangled, values)
    rises, falls = (np.column_stack([trends[axis][way] for axis in axes]) for way in (0, 1))
    low, high = (np.column_stack([values[axis][end] for axis in axes]) for end in (0, 1))
    free = rises & falls & (low < high)
    steps = np.broadcast_to(_GRID_STEPS ** (1 / free.sum(axis=1, keepdims=True).clip(1)), low.shape)
    others = values.keys() - tangled.keys() - set(axes)

    def extreme(end: int, sign: int, best: Floats) -> Floats:
        def costs(points: Floats, rows: Ints) -> Floats:
            own = {place: (values[place][0][rows], values[place][1][rows]) for place in others}
            own |= {axis: (x, x) for axis, x in zip(axes, points.T.copy(), strict=True)}
            for place, node in tangled.items():
                own[place] = OPERATIONS[node.operation].ends(*(own[argument] for argument in node.arguments))
            return sign * own[max(tangled)][end][:, None]

        if not free.any():
            return sign * costs(best, np.arange(len(best)))[:, 0]
        found, _ = least(costs, np.where(free, low, best), np.where(free, high, best), steps, _SHRINKS)
        return sign * found[:, 0]

    return extreme(0, 1, np.where(rises, low, high)), extreme(1, -1, np.where(rises, high, low))
