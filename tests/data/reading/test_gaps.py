import numpy as np
import pandas as pd
import pytest

from fnett.data.table import Table
from fnett.errors import InputError
from tests.tables import csv_text, measured, read

RNG = np.random.default_rng(0)
COLUMNS = {
    "around zero": RNG.normal(0, 3, 200).round(2),
    "pressure": RNG.normal(1013, 8, 200).round(1),
    "ratings": RNG.integers(1, 6, 200),
    "ages": RNG.integers(18, 90, 200),
    "sunshine": RNG.uniform(0, 1500, 200).round(),
    "balances": RNG.uniform(-2000, 2000, 200).round(),
    "depths": RNG.uniform(-998, -900, 200).round(),
    "prices": RNG.choice([9, 19, 49], 200),
    "heavy tail": RNG.lognormal(1, 2, 200).round(2),
    "on or off": np.zeros(200),
}


def blank_rows(column, added, **options):
    table = read(csv_text([["x", "y"], *([value, 1] for value in [*added, *COLUMNS[column]])]), **options)
    blank = table.blank("x", words=False)
    assert np.isnan(table.numbers("x", gaps=True).ravel()).tolist() == blank.tolist()
    return np.flatnonzero(blank).tolist()


@pytest.mark.parametrize(
    ("column", "codes"),
    [
        ("around zero", [-9999]),
        ("around zero", [-99.9]),
        ("around zero", [-999.25, 9999, -9999]),
        ("around zero", [9.9e37]),
        ("around zero", [-3.4028235e38]),
        ("around zero", [-32768, "NA"]),
        ("pressure", [9999.9]),
        ("pressure", [-999]),
        ("ratings", [99]),
        ("ages", [999]),
        ("sunshine", [-99, -99]),
        ("heavy tail", [-9999]),
    ],
)
def test_a_code_far_outside_its_column_is_missing(column, codes):
    assert blank_rows(column, codes) == list(range(len(codes)))


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("balances", [-999, 999]),
        ("depths", [-999]),
        ("pressure", [999]),
        ("ages", [99]),
        ("around zero", [99]),
        ("prices", [99, 99]),
        ("heavy tail", [999]),
        ("heavy tail", [1e7]),
        ("around zero", [-8765.4]),
        ("on or off", [999] * 50),
    ],
)
def test_a_true_value_that_looks_like_one_is_data(column, values):
    assert blank_rows(column, values) == []


def test_missing_values_take_the_place_of_the_usual_ones():
    assert blank_rows("ages", [-9999, -1], missing_values=["-1"]) == [1]
    assert blank_rows("ages", [-9999], missing_values=[]) == []


def test_a_code_is_judged_by_the_whole_column_and_in_any_precision():
    table = Table.from_frame(pd.DataFrame({"x": np.float32([-999.9, *COLUMNS["ages"]])}))
    assert table.take(slice(0, 1)).blank("x").tolist() == [True]
    with pytest.raises(InputError, match=r"line 2, column 'x': -999\.9 counts as missing.*missing_values"):
        table.numbers("x")


def test_among_classes_only_a_negative_code_is_missing():
    table = read(csv_text([["x", "y"], [1, 99], [1, -9999], *([1, c] for c in COLUMNS["ratings"])]))
    assert table.texts("y", gaps=True)[:2].tolist() == ["99", ""]
    assert table.blank("y")[:2].tolist() == [False, True]


@pytest.mark.parametrize("cell", ["?", "NA", "n/a", "NaN", ".", "--", "#DIV/0!", "#¡VALOR!", "#NV", " "])
def test_the_usual_words_for_no_value_are_gaps_among_numbers(cell):
    table = read(csv_text([["x", "y"], *measured(3), [cell, 1]]))
    assert np.isnan(table.numbers("x", gaps=True)).ravel().tolist() == [False, False, False, True]
