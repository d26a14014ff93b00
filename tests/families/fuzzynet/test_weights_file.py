import numpy as np
import pytest

from fnett.errors import InputError
from fnett.families.fuzzynet.bafuzzy import BaFuzzy
from fnett.families.fuzzynet.bcrisp import BCrisp
from fnett.families.fuzzynet.fuzzy_lm import FuzzyLM
from fnett.options import Attachment
from tests.network_cases import fit, noisy_rows, squared_error

ROWS, OTHER_ROWS = noisy_rows(60, 3, 0), noisy_rows(200, 3, 1)
TRAINERS = [
    BCrisp(hidden=(3, 2), epochs=30),
    BaFuzzy(hidden=(), output="sigmoid", epochs=30),
    FuzzyLM(propagation="direct", hidden=()),
    FuzzyLM(propagation="direct", hidden=(3,), epochs=3),
    FuzzyLM(propagation="exact", weights="crisp", hidden=(3,), output="linear", epochs=10),
    FuzzyLM(propagation="interval", weights="fuzzy", hidden=(2,), output="linear", epochs=3),
]


def exported(trainer):
    fitted = fit(trainer, ROWS)
    return fitted, fitted.model.export(ROWS.input_names, ROWS.target_names)


def as_file(frame, **style):
    return Attachment("weights.csv", frame.to_csv(index=False, **style).encode())


@pytest.mark.parametrize("trainer", TRAINERS)
def test_the_file_holds_the_whole_model_and_training_goes_on_from_it(trainer):
    fitted, frame = exported(trainer)
    start = as_file(frame.sample(frac=1, random_state=0), sep=";", decimal=",")
    inputs = OTHER_ROWS.inputs(11)
    again = fit(type(trainer)(start=start, epochs=0), OTHER_ROWS)
    # Which inputs are too wide depends on the training rows, and is not in the file.
    first, second = (own.model.model_copy(update={"widest": None}) for own in (fitted, again))
    assert second.predict(inputs).outline == pytest.approx(first.predict(inputs).outline)
    further = fit(FuzzyLM(start=start, epochs=20), OTHER_ROWS)
    assert squared_error(further, OTHER_ROWS) < squared_error(fitted, OTHER_ROWS)


def test_an_edited_weight_becomes_a_triangle():
    _, frame = exported(TRAINERS[0])
    frame.loc[:1, ["lower", "upper"]] = [[1, 4], [2, 2]]
    fuzzy, crisp = (
        fit(rule(start=as_file(frame), epochs=0, cuts=3), ROWS).model for rule in (BaFuzzy, BCrisp)
    )
    assert fuzzy.weights[..., 0] == pytest.approx(np.array([[1, 4], [1.5, 3], [2, 2]]))
    assert crisp.weights[0, 0] == 2.25


def test_deleting_a_units_rows_removes_it():
    _, frame = exported(TRAINERS[0])
    kept = frame[(frame["from"] != "h1.2") & (frame["to"] != "h1.2")]
    assert fit(BCrisp(start=as_file(kept), epochs=1), ROWS).model.hidden == (2, 2)


@pytest.mark.parametrize(
    "row, column, cell, message",
    [
        (0, "lower", 99, "line 2, column 'lower': 99 is above"),
        (1, "upper", 99, "line 3, column 'upper': the cut should lie inside"),
        (1, "alpha", 2, "line 3, column 'alpha'"),
        (2, "from", "x22", "line 4, column 'from': unknown 'x22': did you mean 'x2'"),
        (0, "activation", "relu", "line 2, column 'activation'"),
        (3, "propagation", "exact", "line 5, column 'propagation'"),
        (0, "from_1", -9, "line 2, column 'from_1'"),
    ],
)
def test_bad_edits_are_located(row, column, cell, message):
    _, frame = exported(TRAINERS[0])
    frame.loc[row, column] = cell
    with pytest.raises(InputError, match=message):
        BCrisp(start=as_file(frame)).check(ROWS)


def test_files_that_do_not_fit_are_refused():
    (_, frame), (_, direct) = exported(TRAINERS[0]), exported(TRAINERS[2])
    for trainer, message in [
        (BCrisp(start=as_file(frame[2:])), "no weight from 'x1' to 'h1.1'"),
        (BCrisp(start=as_file(frame), hidden=(5,)), r"hidden: \[3, 2\]"),
        (BCrisp(start=as_file(direct)), "fuzzy-lm trains"),
        (FuzzyLM(start=as_file(frame), propagation="direct"), "propagation: interval"),
        (FuzzyLM(start=as_file(direct), weights="fuzzy"), "crisp weights"),
        (FuzzyLM(start=as_file(direct), cuts=3), "cuts: 11"),
    ]:
        with pytest.raises(InputError, match=message):
            trainer.check(ROWS)
