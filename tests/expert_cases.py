"""Experts' models for tests, made the way that a spec makes them."""

import numpy as np

from fnett.experiment.design import load_design
from fnett.experiment.model_file import SavedModel
from fnett.experiment.plan import make_plan
from fnett.fuzzy.inference.system import Clause, Premise, Rule, System, Term, Variable
from fnett.interfaces.trainer import unobserved
from fnett.trained import TrainedModel

VARIABLES = {
    "leak": {"range": [0, 2], "labels": ["unlikely", "likely", "certain"]},
    "aquifer": {"range": [0, 5], "labels": ["poor", "useful", "vital"]},
    "impact": {"range": [0, 10], "labels": ["low", "medium", "high"]},
}
DATA = {"inputs": ["leak", "aquifer"], "targets": ["impact"], "variables": VARIABLES}
RULES = [
    "IF leak is certain AND aquifer is at least useful THEN impact is high",
    "IF leak is unlikely OR aquifer is poor THEN impact is low",
    "IF leak is likely AND aquifer is not poor THEN impact is medium",
]


def written(use, data=DATA, rows=None, **options):
    """A `TrainedModel`, with no files."""
    plan = make_plan(load_design({"task": "fuzzy", "data": data, "trainers": [{"use": use} | options]}), rows)
    (job,), (dataset,) = plan.jobs, plan.datasets.values()
    task = dataset.task.fitted(dataset.data)
    fit = job.trainer.fit(task.encode(dataset.data), np.random.default_rng(0), unobserved)
    return TrainedModel(SavedModel(task, use, fit.model))


def every_shape(**methods):
    """A Mamdani system over 0..10 with each of MATLAB's older shapes, hedges, NOT, OR and weights."""
    shapes = {
        "trimf": (1, 4, 9),
        "trapmf": (0, 0, 2, 6),
        "pimf": (2, 4, 5, 9),
        "smf": (3, 8),
        "zmf": (1, 7),
        "gaussmf": (2, 6),
        "gauss2mf": (1, 3, 2, 5),
        "gbellmf": (2, 3, 8),
        "sigmf": (-2, 3),
        "dsigmf": (3, 2, 3, 7),
        "psigmf": (2, 4, -3, 8),
    }
    terms = tuple(Term(name=shape, shape=shape, parameters=numbers) for shape, numbers in shapes.items())
    x, z, y = (Variable(name=name, range=(0, 10), terms=terms) for name in "xzy")
    rules = (
        Rule(
            premise=Premise(
                parts=(
                    Clause(variable=0, term=i, hedge=(1, 2, 0.5)[i % 3]),
                    Clause(variable=1, term=(3 * i + 1) % 11, negated=i % 4 == 0),
                ),
                connective="or" if i == 5 else "and",
            ),
            conclusions=(Clause(variable=0, term=(5 * i) % 11),),
            weight=1 - i / 20,
        )
        for i in range(11)
    )
    return System(inputs=(x, z), outputs=(y,), rules=tuple(rules), **methods)
