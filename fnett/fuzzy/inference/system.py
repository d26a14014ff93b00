"""The description of a fuzzy inference system. Any family can build one, and `fis` writes it."""

from collections.abc import Iterator
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from fnett.arrays import Floats
from fnett.fuzzy.inference.membership import S_NORMS, SHAPES, T_NORMS, intensified
from fnett.options import Stored

SUGENO_SHAPES = ("constant", "linear")
SUGENO_METHODS = ("wtaver", "wtsum")
MAMDANI_METHODS = ("centroid", "bisector", "mom", "som", "lom")


class Term(Stored):
    """A named set, or a conclusion of a Sugeno system."""

    name: str
    shape: str
    """One of `SHAPES`, or `constant`, or `linear`."""
    parameters: tuple[float, ...]
    """In MATLAB's order: gaussmf (sigma, centre), sigmf (slope, centre), linear (slopes, then constant)."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not np.isfinite(self.parameters).all():
            raise ValueError("its parameters should be finite")
        if self.shape in SUGENO_SHAPES:
            return self
        if self.shape not in SHAPES:
            raise ValueError(f"the shape {self.shape!r} is not one of {', '.join(list(SHAPES)[:-1])}")
        if len(self.parameters) != len(self.roles):
            raise ValueError(f"{self.shape} takes {len(self.roles)} parameters, not {len(self.parameters)}")
        flanks = self.parameters[:2] if self.shape == "pimf" else self.parameters
        if "s" not in self.roles and list(flanks) != sorted(flanks):
            raise ValueError(f"the parameters of {self.shape} should run from least to greatest")
        if self.shape.startswith("g") and 0 in self.parameters[:-1:2]:
            raise ValueError(f"the width of {self.shape} cannot be 0")
        return self

    @property
    def roles(self) -> str:
        return SHAPES[self.shape].roles or "x" * len(self.parameters)

    @property
    def places(self) -> list[float]:
        """The corners or centres of a set."""
        return [value for role, value in zip(self.roles, self.parameters, strict=True) if role == "x"]

    def membership(self, x: Floats) -> Floats:
        with np.errstate(over="ignore", divide="ignore"):
            return SHAPES[self.shape].function(x, *self.parameters)


class Variable(Stored):
    name: str
    range: tuple[float, float]
    terms: tuple[Term, ...] = ()
    clipped: bool = False
    """Whether an input beyond the range has the memberships of the range's end."""


class Clause(Stored):
    """`variable` is `term`, both counted from 0. NOT applies after the hedge."""

    variable: int
    term: int
    negated: bool = False
    hedge: float | Literal["extremely"] = 1.0
    """A power of the membership, such as 2 for "very". "extremely" intensifies it."""

    def degree(self, membership: Floats) -> Floats:
        if self.hedge != 1:
            membership = intensified(membership) if self.hedge == "extremely" else membership**self.hedge
        return 1 - membership if self.negated else membership


class Premise(Stored):
    """Conditions under one connective. With none, it always holds."""

    parts: tuple["Clause | Premise", ...] = ()
    connective: Literal["and", "or"] = "and"
    negated: bool = False

    def clauses(self) -> Iterator[Clause]:
        for part in self.parts:
            yield from part.clauses() if isinstance(part, Premise) else (part,)


class Rule(Stored):
    premise: Premise
    conclusions: tuple[Clause, ...]
    weight: float = Field(1.0, ge=0, le=1)


class System(Stored):
    """A rule's strength is its weight times the degree of its premise.

    Sugeno: `wtsum` adds up strength x conclusion, and `wtaver` divides that by the sum of the strengths.
    Mamdani: `implication` shapes each concluded set by its rule's strength, `aggregation` joins those sets,
    and `defuzzification` turns the result into a number.
    """

    name: str = "fnett"
    inputs: tuple[Variable, ...]
    outputs: tuple[Variable, ...]
    rules: tuple[Rule, ...]
    conjunction: str = "min"
    disjunction: str = "max"
    implication: str = "min"
    aggregation: str = "max"
    defuzzification: str = "centroid"

    @model_validator(mode="after")
    def _check(self) -> Self:
        for method, known in (
            (self.conjunction, T_NORMS),
            (self.implication, T_NORMS),
            (self.disjunction, S_NORMS),
            (self.aggregation, S_NORMS),
            (self.defuzzification, MAMDANI_METHODS + SUGENO_METHODS),
        ):
            if method not in known:
                raise ValueError(f"the method {method!r} is not one of {', '.join(known)}")
        return self

    @property
    def is_sugeno(self) -> bool:
        return self.defuzzification in SUGENO_METHODS

    def concluding(self, output: int) -> list[tuple[int, Clause]]:
        """Each rule that speaks of an output: its place, and what it concludes."""
        return [
            (place, clause)
            for place, rule in enumerate(self.rules)
            for clause in rule.conclusions
            if clause.variable == output
        ]

    def coefficients(self, term: Term) -> Floats:
        """(inputs + 1,): a Sugeno conclusion's slopes, then its constant."""
        return np.pad(term.parameters, (len(self.inputs) + 1 - len(term.parameters), 0))
