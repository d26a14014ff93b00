import numpy as np
import pytest

from fnett.errors import InputError
from fnett.families.sugeno.sugeno import SugenoForClasses, SugenoForValues
from fnett.families.sugeno.sugeno_gd import DescentForClasses, DescentForValues
from fnett.fuzzy.inference.engine import Engine
from fnett.fuzzy.inference.fis_reader import read_fis
from tests.c_export import assert_c_matches
from tests.sugeno_cases import passengers, trained

ROWS = passengers()
ROWS["fare"] += 25 * ROWS["age"].between(15, 30)  # which needs a curve
PLAIN = [
    SugenoForValues(rules=1, curves=False),
    SugenoForValues(rules=3, curves=False),
    SugenoForValues(sets=2),
    SugenoForClasses(sets=2),
    DescentForValues(epochs=5),
    DescentForClasses(epochs=5),
]
CURVED = SugenoForValues(rules=2, penalty=1)


def model_of(trainer):
    return trained(trainer, ROWS, "fare" if trainer.task == "regress" else "saved")


@pytest.mark.parametrize("trainer", PLAIN)
def test_a_fis_file_computes_the_values_or_the_classes_scores(trainer):
    exported = model_of(trainer)
    model, inputs = exported.saved.model, exported.saved.task.features_of(exported.table(ROWS))
    expected = model.predict(inputs) if trainer.task == "regress" else model.scores(inputs).T
    assert np.allclose(Engine(read_fis(exported.export("fis"), "model.fis"))(inputs), expected, 1e-9, 1e-9)


def test_curves_are_refused_with_what_to_do():
    with pytest.raises(InputError, match=r"in place of 'age'.*`curves: false`"):
        model_of(CURVED).export("fis")


@pytest.mark.parametrize("trainer", [CURVED, PLAIN[0], SugenoForClasses(), PLAIN[-1]])
def test_c_computes_what_predict_does_also_beyond_the_training_range(trainer):
    saved = model_of(trainer).saved
    assert saved.model.curves or trainer is not CURVED
    assert_c_matches(saved.task, saved.model, ROWS.assign(age=3 * ROWS["age"] - 20))
