import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from fnett.errors import InputError
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import LARGEST, Cell, cell_texts, parse_cell
from fnett.fuzzy.column import FuzzyColumn
from fnett.fuzzy.words import LinguisticVariable

seeded = settings(derandomize=True, deadline=None, max_examples=400)
PIECES = [
    *"()[],;.-+e_? \n019１，²",
    "tri",
    "trap",
    "BELL",
    "cuts",
    "at least ",
    "at most ",
    "low",
    "nan",
    "inf",
    "e999",
]
points = st.one_of(st.floats(-LARGEST, LARGEST), st.sampled_from([0.0, 1.0, 1.234]))
cells = st.one_of(
    st.builds(Cell, st.lists(points, min_size=4, max_size=4).map(sorted).map(tuple), st.booleans()),
    st.builds(Cell, st.lists(points, min_size=8, max_size=8).map(sorted).map(tuple), st.just(False)),
)


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        (" 3.2 ", ".", (3.2,) * 4),
        ("-1e-3", ".", (-0.001,) * 4),
        ("[1,2]", ".", (1, 1, 2, 2)),
        ("TRI (1, 2,3)", ".", (1, 2, 2, 3)),
        ("trap(1, 2, 3, 4)", ".", (1, 2, 3, 4)),
        ("cuts(0, 1, 3, 4, 5, 9)", ".", (0, 1, 3, 4, 5, 9)),
        ("tri（−1，2，3）", ".", (-1, 2, 2, 3)),
        ("3,2", ",", (3.2,) * 4),
        ("tri(1,5; 2; 2,5)", ",", (1.5, 2, 2, 2.5)),
        ("tri(1,5; 2; 2,5)", ".", (1.5, 2, 2, 2.5)),
        ("tri(1,5, 2, 2,5)", ",", (1.5, 2, 2, 2.5)),
        ("tri(1.5, 2, 2.5)", ",", (1.5, 2, 2, 2.5)),
        ("tri(1,2,3)", ",", (1, 2, 2, 3)),
    ],
)
def test_forms(text, decimal, expected):
    assert parse_cell(text, decimal) == Cell(expected)


@pytest.mark.parametrize(
    ("text", "decimal", "cause"),
    [
        ("tri(3, 2, 1)", ".", "out of order"),
        ("[2, 1]", ".", "out of order"),
        ("tri(1, 2)", ".", "3 numbers, not 2"),
        ("tri(1,5, 2, 2,5)", ".", "semicolons"),
        ("cuts(1, 2, 3)", ".", "both ends"),
        ("tri(1, x, 3)", ".", "'x' in"),
        ("[1, inf]", ".", "finite"),
        ("nan", ".", "finite"),
        ("1_0", ".", "is not a number"),
        ("10²", ".", "is not a number"),
        ("1,5", ".", "decimal mark"),
        ("[1,500; 2,000]", ".", "thousands"),
        ("[1.500; 2.000]", ",", "thousands"),
        ("tri(1, 2, 3", ".", "is not a number"),
    ],
)
def test_errors_name_the_cause(text, decimal, cause):
    with pytest.raises(InputError, match=cause):
        parse_cell(text, decimal)


@seeded
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join)), st.sampled_from(".,"))
def test_any_text_gives_a_number_or_a_clean_error(text, decimal):
    cell = None
    with contextlib.suppress(InputError):
        cell = LinguisticVariable.even(["low", "high"], 0, 1).read(text, decimal)
    assert cell is None or cell.at(5).shape == ()


@seeded
@given(cells)
def test_a_printed_cell_parses_back(cell):
    assert parse_cell(str(cell)).at(7).outline.tolist() == cell.at(7).outline.tolist()


@pytest.mark.parametrize(
    "text", ["tri(" * 200_000, "[" + "1," * 500_000 + "1]", "at least " * 100_000, " " * 10**6 + "x"], ids=len
)
def test_huge_cells_get_a_short_error(text):
    with pytest.raises(InputError) as error:
        LinguisticVariable.even(["low", "high"], 0, 1).read(text)
    assert len(str(error.value)) < 400


def test_numbers_are_written_in_their_shortest_form():
    texts = ["2", "[1, 2.5]", "tri(0.1, 0.2, 0.7)", "trap(1, 2, 3, 4)", "bell(1, 2, 2, 4)"]
    assert cell_texts(FuzzyColumn.of_cells([parse_cell(text) for text in texts]).at(11)) == texts
    curved = FuzzyArray.triangle([1], 2, 3, cuts=3) ** 2
    assert cell_texts(curved) == ["cuts(1, 2.25, 4, 4, 6.25, 9)"]


def test_a_column_of_mixed_forms_is_cut_at_any_count():
    mixed = [
        parse_cell(text) for text in ("bell(0, 1, 1, 2)", "cuts(0, 3, 4, 4, 5, 8)", "7", "bell(0, 2, 2, 4)")
    ]
    rows = np.array([3, 1, 2])
    assert_allclose(FuzzyColumn.of_cells(mixed).take(rows).at(5).lower[:, 1], [2 * 0.125**0.5, 1.5, 7])
