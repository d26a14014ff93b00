"""From a spec's words and cells to the sets of a system."""

from dataclasses import dataclass, field

from fnett.data.fuzzy_rows import FuzzyData
from fnett.errors import InputError
from fnett.fuzzy.cells import LARGEST, Cell
from fnett.fuzzy.inference.system import SUGENO_SHAPES, Clause, Term, Variable
from fnett.fuzzy.words import LinguisticVariable

INDICATOR = LinguisticVariable((0, 1), {"no": Cell((0, 0, 0, 1)), "yes": Cell((0, 1, 1, 1))})
"""The words of an input such as `[soil is clay]`, which stands for one category of a column of text."""


def statement_of(name: str) -> tuple[str, str] | None:
    """The column and the category of an indicator."""
    column, between, category = name[1:-1].partition(" is ")
    return (column, category) if between and name[0] + name[-1] == "[]" else None


def term_of(name: str, cell: Cell) -> Term:
    points = cell.points
    if len(points) > 4 or cell.bell:
        return Term(name=name, shape="pimf" if cell.bell else "cuts", parameters=points)
    if points[1] == points[2]:
        return Term(name=name, shape="trimf", parameters=(points[0], *points[2:]))
    return Term(name=name, shape="trapmf", parameters=points)


def cell_of(term: Term) -> Cell:
    """The inverse of `term_of`."""
    points = term.parameters
    return Cell(points[:2] + points[1:] if term.shape == "trimf" else points, term.shape == "pimf")


@dataclass
class Vocabulary:
    """One variable's terms: its labels, then what rules add, such as `at least high` or `tri(1, 2, 3)`."""

    name: str
    place: int
    words: LinguisticVariable
    seen: tuple[float, ...]
    """The ends of its range in the rows, if there are any."""
    terms: dict[Term, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for label, cell in self.words.labels.items():
            self.clause(term_of(label, cell))

    def clause(self, term: Term) -> Clause:
        return Clause(variable=self.place, term=self.terms.setdefault(term, len(self.terms)))

    def read(self, text: str) -> Clause:
        cell, (low, high) = self.words.read(text), self.words.range or (-LARGEST, LARGEST)
        if not cell.is_crisp and (cell.points[-1] <= low or cell.points[0] >= high):
            raise InputError(f"{cell} lies outside the range, {low:g} to {high:g}")
        return self.clause(term_of(self.words.label(text) or text, cell))

    def is_number(self, clause: Clause) -> bool:
        """Whether the clause names a number or a line, which have no area to take a centroid of."""
        term = list(self.terms)[clause.term]
        return term.shape in SUGENO_SHAPES or cell_of(term).is_crisp

    def variable(self, *, sugeno: bool = False, clipped: bool = False) -> Variable:
        """As an output of a `sugeno` system, each set stands for the middle of its core."""
        sets = [term for term in self.terms if term.shape not in SUGENO_SHAPES]
        places = [*self.seen, *(x for term in sets for x in term.places)]
        low, high = self.words.range or (min(places, default=0.0), max(places, default=0.0))
        terms = [
            Term(name=term.name, shape="constant", parameters=(_middle_of_core(cell_of(term)),))
            if sugeno and term.shape not in SUGENO_SHAPES
            else term
            for term in self.terms
        ]
        if not terms and sugeno:
            raise InputError(f"no rule concludes anything about {self.name!r}")
        ends = (low, high) if low < high else (low, low + max(abs(low), 1))
        return Variable(name=self.name, range=ends, terms=tuple(terms), clipped=clipped)


def _middle_of_core(cell: Cell) -> float:
    cuts = len(cell.points) // 2
    return (cell.points[cuts - 1] + cell.points[cuts]) / 2


def vocabularies(data: FuzzyData) -> tuple[list[Vocabulary], list[Vocabulary]]:
    """Of the inputs, and of the targets."""
    inputs, targets = (
        [
            Vocabulary(
                name,
                place,
                INDICATOR if statement_of(name) else data.words.get(name, LinguisticVariable()),
                (float(scaler.low[place]), float(scaler.high[place])) if len(data) else (),
            )
            for place, name in enumerate(names)
        ]
        for names, scaler in zip((data.input_names, data.target_names), data.scalers(), strict=True)
    )
    return inputs, targets
