"""The cases that a rule base leaves uncovered, and its rules that contradict each other."""

import math
from dataclasses import dataclass

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.fuzzy.inference.engine import Engine, blocks
from fnett.fuzzy.inference.system import System, Variable
from fnett.fuzzy.words import LinguisticVariable

_MOST_DEGREES = 2 * 10**7
"""Cases times rules. Past it, cases are drawn at random."""
_MOST_CASES = 100_000
_FULLY = 0.9
"""The degree from which a premise holds fully. Smooth sets never quite reach 1."""
_SAMPLES = 2001


@dataclass(frozen=True)
class Audit:
    """A case gives each input one of its words, or a number that none of its sets holds."""

    cases: int
    complete: bool
    """Whether these are all the cases."""
    uncovered: int
    gaps: list[str]
    """The first few uncovered cases."""
    conflicts: int
    clashes: list[str]
    """The first few pairs of rules in conflict."""

    def lines(self) -> list[str]:
        among = f"{self.cases:,} cases" + " drawn at random" * (not self.complete)
        if not self.uncovered:
            lines = [f"The rules cover all {among}."]
        else:
            lines = [f"No rule covers {self.uncovered:,} of {among}, which get no answer:"]
            lines += _listed(self.gaps, self.uncovered)
        if not self.conflicts:
            return [*lines, "No rules conflict."]
        pairs = (
            "1 pair of rules conflicts"
            if self.conflicts == 1
            else f"{self.conflicts:,} pairs of rules conflict"
        )
        return [*lines, f"{pairs}, and the answer there blends them:", *_listed(self.clashes, self.conflicts)]


def _listed(first: list[str], count: int) -> list[str]:
    return [f"  {line}" for line in first] + [f"  and {count - len(first):,} more"] * (count > len(first))


def memberships(variable: Variable) -> tuple[Floats, Floats]:
    """Points over the range, with every corner among them, and the (terms, points) degrees there."""
    corners = np.clip([x for term in variable.terms for x in term.places], *variable.range)
    points = np.union1d(np.linspace(*variable.range, _SAMPLES), corners)
    return points, np.reshape([term.membership(points) for term in variable.terms], (-1, len(points)))


def _choices(variable: Variable) -> dict[str, float]:
    """The middle of each word's core, and of each stretch that no set reaches."""
    points, degrees = memberships(variable)
    own = [not LinguisticVariable.is_open(term.name) for term in variable.terms]
    choices = {}
    for term, degree, is_word in zip(variable.terms, degrees, own, strict=True):
        if (is_word or not any(own)) and degree.max() > 0:
            core = points[degree == degree.max()]
            choices[term.name] = float(core[0] + core[-1]) / 2
    if any(min(term.places) < max(term.places) or "s" in term.roles for term in variable.terms):
        edges = np.flatnonzero(np.diff(degrees.max(axis=0) == 0, prepend=False, append=False))
        choices |= {f"{x:.6g}": x for x in (points[edges[::2]] + points[edges[1::2] - 1]) / 2}
    return choices


def audit(system: System, shown: int = 20) -> Audit:
    """Two rules conflict where both premises hold fully and they conclude differently about one output."""
    used = {clause.variable for rule in system.rules for clause in rule.premise.clauses()}
    choices = [
        (_choices(x) if place in used else {}) or {"": x.range[0]} for place, x in enumerate(system.inputs)
    ]
    counts, most = [len(own) for own in choices], min(_MOST_DEGREES // len(system.rules), _MOST_CASES)
    complete = math.prod(counts) <= most
    if complete:
        strides = np.cumprod([1, *counts[:0:-1]])[::-1]
        cases = np.arange(math.prod(counts))[:, None] // strides % counts
    else:
        cases = np.random.default_rng(0).integers(counts, size=(most, len(counts)))
    points = np.array(
        [np.array(list(own.values()))[column] for own, column in zip(choices, cases.T, strict=True)]
    )

    def case(picks: Ints) -> str:
        words = [list(own)[pick] for own, pick in zip(choices, picks, strict=True)]
        return " and ".join(
            f"{x.name} is {word}" for x, word in zip(system.inputs, words, strict=True) if word
        )

    said = _conclusions(system)
    engine, lacking = Engine(system), np.empty((len(cases), len(system.outputs)), dtype=bool)
    clashes: dict[tuple[int, int], tuple[int, int]] = {}
    for rows in blocks(len(cases), len(system.rules)):
        degrees = engine.degrees(points[:, rows])
        lacking[rows] = ~((degrees > 0).T @ (said >= 0))
        if system.defuzzification != "wtsum":  # whose rules are meant to add up
            patterns, first = np.unique(np.packbits(degrees >= _FULLY, axis=0), axis=1, return_index=True)
            for row in np.sort(first[np.bitwise_count(patterns).sum(axis=0) > 1]):
                rules = np.flatnonzero(degrees[:, row] >= _FULLY)[:shown]
                own = said[rules]
                differ = (own[:, None] != own) & (own[:, None] >= 0) & (own >= 0)
                for a, b, output in np.argwhere(differ):
                    clashes.setdefault(
                        (min(rules[a], rules[b]), max(rules[a], rules[b])), (rows.start + row, output)
                    )

    def gap(row: int) -> str:
        names = [x.name for x, lacks in zip(system.outputs, lacking[row], strict=True) if lacks]
        return case(cases[row]) + f" (for {', '.join(names)})" * (len(names) < len(system.outputs))

    def clash(a: int, b: int) -> str:
        row, output = clashes[a, b]
        variable = system.outputs[output]
        words = " or ".join(variable.terms[said[rule, output]].name for rule in (a, b))
        where = case(cases[row]) or "anything holds"
        return f"rules {a + 1} and {b + 1}: {variable.name} is {words} where {where}"

    uncovered = np.flatnonzero(lacking.any(axis=1))
    gaps, pairs = [gap(row) for row in uncovered[:shown]], [clash(*pair) for pair in sorted(clashes)[:shown]]
    return Audit(len(cases), complete, len(uncovered), gaps, len(clashes), pairs)


def _conclusions(system: System) -> Ints:
    """(rules, outputs): the term that each rule concludes, or -1. Terms with the same numbers are one."""
    said = np.full((len(system.rules), len(system.outputs)), -1)
    for output, variable in enumerate(system.outputs):
        first: dict[tuple[float, ...], int] = {}
        for rule, clause in system.concluding(output):
            if system.rules[rule].weight:
                said[rule, output] = first.setdefault(variable.terms[clause.term].parameters, clause.term)
    return said
