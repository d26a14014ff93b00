"""The bundled fuzzy experiments as arrays, for tests and benchmarks."""

from pathlib import Path

import yaml

from fnett.data.generators.ediav import Ediav
from fnett.data.generators.fuzzy_functions import CrispToBell, FuzzyFunction, Polynomial
from fnett.data.source import load_source
from fnett.data.spec import DataSpec
from fnett.tasks.fuzzy import FuzzyTask

EXPERIMENTS = Path(__file__).parent.parent / "experiments"
FUNCTIONS = {generator.name: generator for generator in (CrispToBell, FuzzyFunction, Polynomial)}


def load(frame=None, **data):
    """(task, rows) for a spec's `data` keys, over `frame` where they name no file or generator."""
    layout = data["generator"].layout() if "generator" in data else {}
    source = load_source(DataSpec(**layout | data), EXPERIMENTS, FuzzyTask.shape, frame)
    task = FuzzyTask.for_source(source)
    rows = task.read(source)
    task = task.fitted(rows)
    return task, task.encode(rows)


def from_spec(path):
    """(task, rows) of a bundled spec that names a file, such as "benchmarks/house-prices.yaml"."""
    return load(**yaml.safe_load((EXPERIMENTS / path).read_text(encoding="utf-8"))["data"])


def experiment(name):
    """(task, training rows, unseen rows). The rule base has no unseen rows: it is cross-validated."""
    if name == "rule-base":
        return *from_spec("rule-base.yaml"), None
    if name == "ediav":
        train, test = Ediav(), Ediav(cases=1000, seed=1)
    else:
        train, test = FUNCTIONS[name](), FUNCTIONS[name](random_cases=500)
    return *load(generator=train), load(generator=test)[1]
