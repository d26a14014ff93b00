"""A system's answers for crisp inputs."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import pairwise

import numpy as np

from fnett.arrays import Floats
from fnett.fuzzy.inference.membership import S_NORMS, T_NORMS
from fnett.fuzzy.inference.system import Clause, Premise, System, Variable

_STEPS = 400
"""Over an output's range. Centroids are then right to about 1e-5 of it, and maxima to half a step."""
_LEAST_STEPS = 8
"""Between neighbouring corners, so that no narrow set is missed."""
_NUMBERS_IN_A_BLOCK = 2**17
"""A block's degrees stay in the processor's cache."""
_ROWS_OF_SETS = 36
"""As many joined sets fit in 128 KB, past which each new array costs a call to the operating system."""
TIE = 1e-12
"""Degrees and areas that differ by this share are equal but for rounding."""


class Engine:
    """A system, ready to be evaluated many times."""

    def __init__(self, system: System) -> None:
        self.system = system
        self._steps: dict[tuple[Callable[..., Floats], tuple[int, ...]], int] = {}
        self._premises = [self._planned(rule.premise) for rule in system.rules]
        kind = _Sugeno if system.is_sugeno else _Mamdani
        self._outputs = [kind(system, output) for output in range(len(system.outputs))]

    def __call__(self, inputs: Floats) -> Floats:
        """(rows, inputs) to (rows, outputs). It is NaN where no rule speaks of the output."""
        answers = np.empty((len(inputs), len(self._outputs)))
        rules = len(self.system.rules)
        space = np.empty((rules, min(len(inputs), _block_size(rules))))
        for rows in blocks(len(inputs), rules):
            columns = np.ascontiguousarray(inputs[rows].T)
            degrees = self.degrees(columns, space[:, : columns.shape[1]])
            for place, output in enumerate(self._outputs):
                answers[rows, place] = output(degrees, columns)
        return answers

    def degrees(self, columns: Floats, out: Floats | None = None) -> Floats:
        """(inputs, rows) to (rules, rows): how far each premise holds."""
        pairs = zip(self.system.inputs, columns, strict=True)
        values = [x.clip(*variable.range) if variable.clipped else x for variable, x in pairs]
        # Rows that lie near each other leave most rules of a large table at zero, and those cost no work.
        zero, conjunction = np.zeros(columns.shape[1]), T_NORMS[self.system.conjunction]
        for function, arguments in self._steps:
            if function is conjunction and (values[arguments[0]] is zero or values[arguments[1]] is zero):
                values.append(zero)
            else:
                degree = function(*(values[place] for place in arguments))
                values.append(zero if len(arguments) == 1 and not (degree[0] or degree.any()) else degree)
        out = np.empty((len(self._premises), len(zero))) if out is None else out
        silent = np.array([values[place] is zero for place in self._premises])
        out[silent] = 0
        for rule in np.flatnonzero(~silent).tolist():
            out[rule] = values[self._premises[rule]]
        return out

    def _step(self, function: Callable[..., Floats], *arguments: int) -> int:
        """The place of its result, after those of the inputs. What rules have in common is done once."""
        return self._steps.setdefault((function, arguments), len(self.system.inputs) + len(self._steps))

    def _planned(self, part: Clause | Premise) -> int:
        system = self.system
        if isinstance(part, Clause):
            place = self._step(system.inputs[part.variable].terms[part.term].membership, part.variable)
            return self._step(part.degree, place) if part.negated or part.hedge != 1 else place
        join = T_NORMS[system.conjunction] if part.connective == "and" else S_NORMS[system.disjunction]
        places = [self._planned(inner) for inner in part.parts] or [self._step(np.ones_like, 0)]
        place = reduce(partial(self._step, join), places)
        return self._step(_complement, place) if part.negated else place


def _complement(degree: Floats) -> Floats:
    return 1 - degree


def _block_size(numbers_in_a_row: int) -> int:
    return max(_NUMBERS_IN_A_BLOCK // numbers_in_a_row, 1024)


def blocks(rows: int, numbers_in_a_row: int) -> Iterator[slice]:
    size = _block_size(numbers_in_a_row)
    return (slice(start, start + size) for start in range(0, rows, size))


class _Sugeno:
    def __init__(self, system: System, output: int) -> None:
        self._averaged = system.defuzzification == "wtaver"
        # Rows: each input's slope, the constant, and 1 for the rules that count toward the total strength.
        self._table = np.zeros((len(system.inputs) + 2, len(system.rules)))
        for rule, clause in system.concluding(output):
            line = system.coefficients(system.outputs[output].terms[clause.term])
            self._table[:, rule] = system.rules[rule].weight * np.append(line, 1)

    def __call__(self, degrees: Floats, columns: Floats) -> Floats:
        sums = self._table @ degrees
        total = np.where(sums[-1] > 0, sums[-1] if self._averaged else 1.0, np.nan)
        return np.asarray((np.einsum("ir,ir->r", sums[:-2], columns) + sums[-2]) / total)


def quadrature(output: Variable) -> tuple[Floats, Floats]:
    """The nodes and widths of a midpoint rule over the range, whose steps end at the sets' corners."""
    low, high = output.range
    corners = np.unique(np.clip([low, high, *(x for term in output.terms for x in term.places)], low, high))
    pieces = [
        np.linspace(left, right, max(round(_STEPS * (right - left) / (high - low)), _LEAST_STEPS), False)
        for left, right in pairwise(corners)
    ]
    edges = np.concatenate([*pieces, [high]])
    return (edges[:-1] + edges[1:]) / 2, np.diff(edges)


class _Mamdani:
    def __init__(self, system: System, output: int) -> None:
        self._system, variable = system, system.outputs[output]
        self._nodes, self._widths = quadrature(variable)
        # Under `max`, only the strongest of the rules that conclude the same set has an effect.
        groups: dict[tuple[Clause, int], list[int]] = {}
        for rule, clause in system.concluding(output):
            groups.setdefault((clause, 0 if system.aggregation == "max" else rule), []).append(rule)
        self._groups = list(groups.values())
        self._weights = np.array([[rule.weight] for rule in system.rules])
        sets = [clause.degree(variable.terms[clause.term].membership(self._nodes)) for clause, _ in groups]
        self._sets = np.reshape(sets, (len(groups), len(self._nodes)))
        inside = self._sets > 0
        self._spans = np.column_stack(
            [inside.argmax(axis=1), len(self._nodes) - inside[:, ::-1].argmax(axis=1)]
        )

    def __call__(self, degrees: Floats, columns: Floats) -> Floats:
        system, rows, strengths = self._system, degrees.shape[1], degrees * self._weights
        heights = np.reshape([strengths[group].max(axis=0) for group in self._groups], (-1, rows))
        usual = (system.aggregation, system.defuzzification) == ("max", "centroid")
        if usual and system.implication in ("min", "prod"):
            from fnett.fuzzy.inference.kernels import centroids

            clip = system.implication == "min"
            return centroids(heights, self._sets, self._spans, self._nodes, self._widths, clip)
        starts = range(0, rows, _ROWS_OF_SETS)
        return np.concatenate([self._defuzzified(heights[:, at : at + _ROWS_OF_SETS]) for at in starts])

    def _defuzzified(self, heights: Floats) -> Floats:
        system, nodes, widths = self._system, self._nodes, self._widths
        joined = np.zeros((heights.shape[1], len(nodes)))
        for place in np.flatnonzero(heights.any(axis=1)):
            span = slice(*self._spans[place])
            implied = T_NORMS[system.implication](heights[place, :, None], self._sets[place, span])
            joined[:, span] = S_NORMS[system.aggregation](joined[:, span], implied)
        area = joined @ widths
        area[area <= 0] = np.nan
        if system.defuzzification == "centroid":
            return np.asarray(joined @ (nodes * widths) / area)
        if system.defuzzification == "bisector":
            # Where the halves lie apart, every point between them bisects, and the middle one is taken.
            parts = joined * widths / area[:, None]
            before = parts.cumsum(axis=1) - parts
            passed = [
                ((half - before) / np.maximum(parts, 1e-300)).clip(0, 1) for half in (0.5 - TIE, 0.5 + TIE)
            ]
            return np.asarray(nodes[0] - widths[0] / 2 + (passed[0] + passed[1]) @ widths / 2)
        top = joined >= (1 - TIE) * joined.max(axis=1, keepdims=True)
        if system.defuzzification == "mom":
            found = top @ (nodes * widths) / (top @ widths)
        else:
            found = nodes[
                top.argmax(axis=1) if system.defuzzification == "som" else -1 - top[:, ::-1].argmax(axis=1)
            ]
        return np.where(area > 0, found, np.nan)
