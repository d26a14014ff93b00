"""Every task, with its trainers, models and generators. Each is imported only when it is asked for."""

import functools
import importlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fnett.data.generators.contract import Generator
from fnett.errors import InputError, suggest
from fnett.experiment.plugins import Plugin, installed
from fnett.interfaces.model import Model
from fnett.interfaces.trainer import Catalogue, Trainer
from fnett.tasks.contract import Task


class _Offer(NamedTuple):
    families: tuple[str, ...]
    """The first has the default trainer."""
    generators: tuple[str, ...] = ()
    """As module.Class under `fnett.data.generators`, or with its whole path under `fnett`."""


_OFFERS = {
    "fuzzy": _Offer(
        ("fuzzynet", "expert"),
        (
            "ediav.Ediav",
            "fuzzy_functions.CrispToBell",
            "fuzzy_functions.FuzzyFunction",
            "fuzzy_functions.Polynomial",
            "experiment.expert_cases.ExpertCases",
        ),
    ),
    "classify": _Offer(("sugeno", "rules", "baselines"), ("pests.Pests",)),
    "regress": _Offer(("sugeno", "rules", "baselines")),
    "cluster": _Offer(("som",), ("blobs.Blobs",)),
    "decode": _Offer(("som",), ("fh_cdma.FhCdma",)),
    "identify": _Offer(
        ("recurrent",), ("plants.OneLinkArm", "plants.Narendra1", "plants.Narendra2", "plants.Narma10")
    ),
}
TASKS = tuple(_OFFERS)
SCIKIT_LEARN = "sklearn."


@dataclass(frozen=True)
class Entry:
    task: type[Task[Any, Any]]
    trainers: tuple[type[Trainer[Any]], ...]
    """The first is the default."""
    generators: tuple[type[Generator], ...]


def _named(package: str, dotted: str) -> Any:
    module, name = dotted.rsplit(".", 1)
    return getattr(
        importlib.import_module(f"fnett.{module if '.' in module else f'{package}.{module}'}"), name
    )


def _catalogues(task: str) -> Iterator[Catalogue]:
    return (_named(f"families.{family}", "catalogue.CATALOGUE") for family in _OFFERS[task].families)


def task_type(task: str) -> type[Task[Any, Any]]:
    found: type[Task[Any, Any]] = _named("tasks", f"{task}.{task.title()}Task")
    return found


@functools.cache
def entry(task: str) -> Entry:
    """What fnett itself offers for a task."""
    return Entry(
        task_type(task),
        tuple(trainer for found in _catalogues(task) for trainer in found.trainers if trainer.task == task),
        tuple(_named("data.generators", generator) for generator in _OFFERS[task].generators),
    )


def outside_trainers(plugins: Sequence[Plugin] = ()) -> list[type[Trainer[Any]]]:
    """Those of the plugins and of installed packages."""
    found = [trainer for plugin in plugins for trainer in plugin.catalogue.trainers] + [*installed().trainers]
    for trainer in found:
        task = getattr(trainer, "task", None)
        if task not in TASKS:
            raise InputError(f"the trainer {trainer.name} needs a `task`, one of {', '.join(TASKS)}")
        if trainer.name in (own.name for own in entry(task).trainers):
            raise InputError(f"fnett has a trainer called {trainer.name} itself: give yours another name")
    return found


def library_trainers(name: str) -> list[type[Trainer[Any]]]:
    """The estimator that a name such as sklearn.svm.SVR stands for, if it is such a name."""
    if not name.startswith(SCIKIT_LEARN):
        return []
    from fnett.families.baselines.scikit import scikit_trainer

    return [scikit_trainer(name)]


def trainer_type(task: str, name: str, plugins: Sequence[Plugin] = ()) -> type[Trainer[Any]]:
    """One of fnett's trainers, one of the user's, or one of scikit-learn's estimators."""
    offered = [*entry(task).trainers, *library_trainers(name)]
    if plugins or name not in (trainer.name for trainer in offered):
        offered += outside_trainers(plugins)
    known: dict[str, type[Trainer[Any]]] = {
        trainer.name: trainer for trainer in reversed(offered) if trainer.task == task
    }
    if name in known:
        return known[name]
    everywhere = [*offered, *(trainer for other in TASKS for trainer in entry(other).trainers)]
    homes = " and ".join(dict.fromkeys(trainer.task for trainer in everywhere if trainer.name == name))
    cause = f"{name} is for the {homes} task, not {task}" if homes else f"unknown trainer {name!r}"
    raise InputError(f"{cause}; {suggest(name, reversed(known))}")


def model_type(task: str, kind: str, plugins: Sequence[Plugin] = ()) -> type[Model] | None:
    """The class that opens a kind of model."""

    def catalogues() -> Iterator[Catalogue]:
        yield from _catalogues(task)
        yield from (plugin.catalogue for plugin in plugins)
        yield installed()

    return next((model for found in catalogues() for model in found.models if model.kind == kind), None)
