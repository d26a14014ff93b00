"""What every registered trainer promises."""

import hashlib
import importlib
import pickle

import numpy as np
import pandas as pd
import pytest

from fnett.data.table import Table
from fnett.experiment import registry
from fnett.experiment.design import load_design
from fnett.experiment.model_file import SavedModel, model_bytes, read_model
from fnett.experiment.plan import make_plan
from fnett.experiment.schema import option_rows
from fnett.interfaces.trainer import unobserved
from fnett.numerics.threads import using_cores
from fnett.tasks.contract import PredictOptions
from fnett.writing import frame_csv
from tests import samples

# Each family's `contract_cases` has QUICK, settings that keep a trainer brief, and OTHER, a value for each
# option that differs from the default, or that and the settings under which it matters. OTHER_FOR has those
# that belong to one (task, trainer, option).
CASES = {
    (task, trainer.name): importlib.import_module(
        f"tests.families.{trainer.__module__.split('.')[2]}.contract_cases"
    )
    for task in registry.TASKS
    for trainer in registry.entry(task).trainers
}
OPTIONS = [
    (task, trainer.name, option)
    for task in registry.TASKS
    for trainer in registry.entry(task).trainers
    for option in trainer.model_fields
]


def prepared(task, name, options):
    spec = samples.spec(task, trainers=[{"use": name} | CASES[task, name].QUICK.get(name, {}) | options])
    plan = make_plan(load_design(spec), None if task == "decode" else samples.table(task))
    (job,), (dataset,) = plan.jobs, plan.datasets.values()
    rows = dataset.rows(job.seed, job.fold)
    train, test = map(dataset.data.take, rows) if rows else (dataset.data, dataset.test)
    job.trainer.prepare()
    task = dataset.task.fitted(train)
    return task, job.trainer, task.encode(train), task.encode(test)


def fitted(trainer, data):
    return trainer.fit(data, np.random.default_rng(1), unobserved).model


def fingerprint(task, trainer, data):
    """The model, and the way there: two ways may well lead to one optimum."""
    history = []
    fit = trainer.fit(data, np.random.default_rng(1), lambda **values: history.append(values))
    if fit.model.kind is None:
        return frame_csv(task.evaluate(fit.model, data, None).predictions)
    model = model_bytes(SavedModel(task, trainer.name, fit.model))
    return hashlib.sha256(model + repr((history, fit.figures)).encode()).hexdigest()


@pytest.mark.parametrize(("task", "name"), samples.TRAINERS)
def test_the_same_seed_gives_the_same_model_on_any_cores_and_the_rows_are_untouched(task, name):
    task, trainer, train, _ = prepared(task, name, {})
    before = pickle.dumps(train)
    alone = fingerprint(task, trainer, train)
    with using_cores(3):
        assert fingerprint(task, trainer, train) == alone
    assert pickle.dumps(train) == before


@pytest.mark.parametrize(
    ("task", "name"), [pair for pair in samples.TRAINERS if pair[1] not in ("svc", "lda")]
)
def test_a_saved_model_predicts_and_shows_as_before(task, name, tmp_path):
    rows = Table.from_frame(samples.table(task))
    task, trainer, train, _ = prepared(task, name, {})
    model = fitted(trainer, train)
    (tmp_path / "model.npz").write_bytes(model_bytes(SavedModel(task, name, model)))
    saved = read_model(tmp_path / "model.npz")
    expected = task.predict(model, rows, PredictOptions())
    assert len(expected) == len(rows)
    pd.testing.assert_frame_equal(
        saved.task.predict(saved.model, rows, PredictOptions()), expected, check_exact=True
    )
    pd.testing.assert_frame_equal(saved.task.show(saved.model).export, task.show(model).export)


# Each is about what a constant answer scores on the sample: its mean, its commonest class, a guess.
TOO_SIMPLE = ("constant", "linear")
TRIVIAL = {
    "fuzzy": ("value_rmse", 0.85),
    "classify": ("accuracy", 1 / 3),
    "regress": ("nrmse", 1.0),
    "cluster": ("purity", 1 / 3),
    "decode": ("word_error", 6 / 7),
    "identify": ("nrmse", 1.0),
}


@pytest.mark.parametrize(("task", "name"), [pair for pair in samples.TRAINERS if pair[1] not in TOO_SIMPLE])
def test_it_clearly_beats_a_constant_answer_on_unseen_rows(task, name):
    score, trivial = TRIVIAL[task]
    task, trainer, train, test = prepared(task, name, {})
    value = task.evaluate(fitted(trainer, train), test, None).scores[score]
    assert value > 2 * trivial if score in ("accuracy", "purity") else value < 0.75 * trivial


@pytest.mark.parametrize(("task", "name", "option"), OPTIONS)
def test_each_option_has_help_and_an_effect(task, name, option, tmp_path):
    key, cases = (task, name, option), CASES[task, name]
    if option == "start" and task == "fuzzy":
        given = {"weights": "crisp", "propagation": "interval"} if name == "fuzzy-lm" else {}
        layout, trainer, train, _ = prepared(task, name, given)
        (tmp_path / "weights.csv").write_text(frame_csv(layout.show(fitted(trainer, train)).export))
        other = str(tmp_path / "weights.csv"), given
    else:
        other = cases.OTHER_FOR[key] if key in cases.OTHER_FOR else cases.OTHER[option]
    value, given = other if isinstance(other, tuple) else (other, {})
    layout, usual, train, _ = prepared(task, name, given)
    changed = prepared(task, name, given | {option: value})[1]
    assert {row[0]: row[-1] for row in option_rows(type(usual))}[option]
    assert fingerprint(layout, changed, train) != fingerprint(layout, usual, train)
