import pytest
from numpy.testing import assert_allclose

from fnett.errors import InputError
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import Cell
from fnett.fuzzy.words import LinguisticVariable

SIZE = LinguisticVariable.even(["Bajo", "Medio", "Muy Alto"], 0, 10)


def test_even_partition():
    assert_allclose(SIZE.numbers(2).outline, [[0, 0, 2, 4], [2, 4, 6, 8], [6, 8, 10, 10]])


@pytest.mark.parametrize(
    ("text", "corners"),
    [
        ("MUY  alto ", (6, 8, 10, 10)),
        ("At least medio", (2, 4, 10, 10)),
        ("at most Medio", (0, 0, 6, 8)),
        ("at least 7", (7, 7, 10, 10)),
        ("?", (0, 0, 10, 10)),
        ("tri(1, 2, 3)", (1, 2, 2, 3)),
    ],
)
def test_reading(text, corners):
    assert SIZE.read(text) == Cell(corners)


def test_unknown_words_get_a_hint():
    with pytest.raises(InputError, match="did you mean 'Medio'"):
        SIZE.read("Medo")
    with pytest.raises(InputError, match="`labels`"):
        LinguisticVariable().read("Medio")
    with pytest.raises(InputError, match="`range`"):
        LinguisticVariable().read("?")


def test_a_number_that_is_also_a_label_is_written_apart_from_it():
    grades = LinguisticVariable.even(["1", "2"], 0, 3)
    assert grades.read("1") == Cell((0, 0, 1, 2))
    assert grades.read(grades.write(Cell.interval(1, 1))) == Cell.interval(1, 1)


def test_answers_in_words():
    assert SIZE.describe(FuzzyArray.crisp([1, 2.1, 2.5, 3.2, -5])).tolist() == [
        "very possibly Bajo (1.00)",
        "very possibly Bajo (0.95)",
        "very possibly Bajo (0.75); hardly possibly Medio (0.25)",
        "possibly Medio (0.60); possibly Bajo (0.40)",
        "very possibly Bajo (1.00)",
    ]


def test_the_nearest_of_equally_consistent_labels_comes_first():
    wide = FuzzyArray.interval([0, 2, 5], [4, 8, 10])
    assert SIZE.best_labels(wide).tolist() == [0, 1, 2]
    assert SIZE.describe(wide)[2] == "very possibly Muy Alto (1.00); very possibly Medio (1.00)"


def test_a_number_between_the_labels_has_none():
    ends = LinguisticVariable((0, 10), {"no": Cell.interval(0, 0), "yes": Cell.interval(10, 10)})
    assert ends.describe(FuzzyArray.crisp([4])).tolist() == ["no label"]
