"""Rules from a table of words, one for each different row."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fnett.data.fuzzy_rows import FuzzyData
from fnett.errors import InputError
from fnett.families.expert.vocabulary import Vocabulary, term_of
from fnett.fuzzy import DEFAULT_CUTS
from fnett.fuzzy.cells import Cell
from fnett.fuzzy.column import FuzzyColumn
from fnett.fuzzy.inference.system import Clause, Premise, Rule


def table_rules(data: FuzzyData, inputs: Sequence[Vocabulary], targets: Sequence[Vocabulary]) -> list[Rule]:
    """Where rows disagree, a rule's weight is its count of rows over that of the commonest conclusion."""
    for variable in inputs:
        if not variable.words.labels:
            raise InputError(
                f"with no `rules`, each row is a rule in words, but {variable.name!r} has no `labels`"
                " under `data.variables`"
            )
    premises, conclusions = (
        zip(*map(_clauses, variables, columns), strict=True)
        for variables, columns in ((inputs, data.input_columns), (targets, data.target_columns))
    )
    counts = Counter(zip(premises, conclusions, strict=True))
    most: Counter[tuple[Clause | None, ...]] = Counter()
    for (premise, _), count in counts.items():
        most[premise] = max(most[premise], count)
    return [
        Rule(
            premise=Premise(parts=tuple(filter(None, premise))),
            conclusions=tuple(filter(None, concluded)),
            weight=count / most[premise],
        )
        for (premise, concluded), count in counts.items()
    ]


def _clauses(variable: Vocabulary, column: FuzzyColumn) -> list[Clause | None]:
    """`?` is no clause. A number or a fuzzy number that is none of the words counts as its best label."""
    words = variable.words
    phrases = [f"{bound}{label}" for bound in ("at least ", "at most ", "") for label in words.labels]
    known: dict[Cell, str | None] = {Cell.interval(*words.range): None} if words.range else {}
    known = {words.read(phrase): phrase for phrase in phrases[: 2 * len(words.labels)]} | known
    known |= {cell: label for label, cell in words.labels.items()}

    numbers = column.at(DEFAULT_CUTS)
    _, first, kinds = np.unique(numbers.outline, axis=0, return_index=True, return_inverse=True)
    labels = list(words.labels)
    best = words.best_labels(numbers[first]) if labels else first
    clauses: list[Clause | None] = []
    for row, label in zip(first, best, strict=True):
        cell = column.cell(row)
        if cell in known or labels:
            phrase = known[cell] if cell in known else labels[label]
            clauses.append(None if phrase is None else variable.read(phrase))
        else:
            clauses.append(variable.clause(term_of(str(cell), cell)))
    return [clauses[kind] for kind in kinds.ravel()]
