"""One setting of a spec's data and split: its rows, read and checked, and how each run divides them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fnett.arrays import Ints
from fnett.data.copies import is_measured, repeated, row_hashes
from fnett.data.source import Source, load_source
from fnett.data.spec import DataSpec
from fnett.data.splits import Split, folds, holdout
from fnett.errors import CellError, InputError, log
from fnett.experiment import registry
from fnett.experiment.design import Design, Setup
from fnett.experiment.spec import SplitSpec
from fnett.interfaces.trainer import Data
from fnett.names import fold_name
from fnett.tasks.contract import Score, Task

_MOST_NAMED = 40


@dataclass(frozen=True)
class Dataset:
    """All that a worker needs to know of the data. The rows are not yet encoded."""

    task: Task[Any, Any]
    data: Data
    test: Data | None
    split: SplitSpec
    simulated: bool
    """Whether the task made the test set, and the rows cannot be divided."""
    row_numbers: Ints
    """The place in its table of each row of `test`, or else of `data`."""
    scores: Sequence[Score]
    """The first one ranks."""
    settings: Mapping[str, Any]
    """The resolved `data` and `split`, as JSON."""
    reading: Mapping[str, Any]
    """How the table was read, which its models remember."""
    data_hash: str

    def rows(self, seed: int, fold: int | str) -> Split | None:
        """A run's training and test rows, the same for every trainer. None if all rows train."""
        if self.split.test_fraction:
            return holdout(len(self.data), self.split.test_fraction, *self.shuffling(seed, self.data))
        if self.split.folds and isinstance(fold, int):
            return folds(len(self.data), self.split.folds, *self.shuffling(seed, self.data))[fold]
        return None

    def shuffling(self, seed: int, data: Data) -> tuple[np.random.Generator | None, Ints | None, Ints | None]:
        """The last arguments of `folds` and `holdout`."""
        if self.task.shape.ordered:
            return None, None, data.groups
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0,)))
        return rng, self.task.strata(data), data.groups


def load_dataset(design: Design, setup: Setup, frame: pd.DataFrame | None) -> Dataset:
    task_type, document, split = registry.task_type(design.task), design.document, setup.split
    _check_keys(design, setup, frame)
    given = {} if frame is None else {"file": None, "generator": None}

    def load(spec: DataSpec, groups: str | None, like: Source | None = None) -> Source:
        return load_source(spec, document.folder, task_type.shape, frame, groups, like)

    source = load(setup.data.model_copy(update=given), split.groups)
    if not (source.inputs or task_type.shape.ordered):
        document.complain(("data",), f"there are no inputs. {_left_out(source)}".strip())
    document.raise_problems()
    task = task_type.for_source(source)
    data = _read(task, source)
    _tell_columns(source)
    test = task.own_test(data)
    simulated, row_numbers, data_hash = test is not None, task.row_numbers(source, data), source.digest
    settings = {"data": _resolved(source), "split": split.model_dump(mode="json", exclude_none=True)}
    if simulated and (split.folds or split.test_fraction or split.test):
        document.complain(("split",), f"the {task.name} task simulates its own test data, and takes no split")
    elif setup.test is not None:
        own_table = (setup.test.file, setup.test.generator) != (setup.data.file, setup.data.generator)
        with document.blaming(("split", "test")):
            spec = _matched(setup.test, source).model_copy(update={} if own_table else given)
        document.raise_problems()
        test_source = load(spec, split.groups, source)
        with document.blaming(("split", "test")):
            test_source = _unseen(_with_roles_of(source, test_source), source, task, split.groups)
        document.raise_problems()
        test_task = task_type.for_source(test_source)
        test = test_task.read(test_source)
        row_numbers = test_task.row_numbers(test_source, test)
        settings["split"]["test"] = _resolved(test_source)
        data_hash = hashlib.sha256((source.digest + test_source.digest).encode()).hexdigest()
    _check_split(design, split, source, data, test)
    dataset = Dataset(
        task, data, test, split, simulated, row_numbers, (), settings, source.reading, data_hash
    )
    first = dataset.rows(0, "all")
    task = task.settled(data.take(first[0]) if first else data)
    return replace(
        dataset, task=task, scores=_ranked(design, (*task.leading_scores, *task.scores_for(source)))
    )


def _check_keys(design: Design, setup: Setup, frame: pd.DataFrame | None) -> None:
    """Refuse the keys that mean nothing to the task."""
    shape, data, document = registry.task_type(design.task).shape, setup.data, design.document
    if data.variables and not shape.fuzzy_cells:
        document.complain(("data", "variables"), "only the fuzzy task has variables")
    of_series = {("data", key): getattr(data, key) for key in ("recording", "time", "sample_time")}
    for place, value in (of_series | {("split", "warmup"): setup.split.warmup}).items():
        if value is not None and not shape.ordered:
            document.complain(place, f"only a series has this, and the task is {design.task}")
    has_rows = frame is not None or data.file is not None or data.generator is not None
    if not has_rows and any(candidate.trainer.needs_rows for candidate in design.candidates):
        document.complain(("data",), "it needs a file or a generator")
    document.raise_problems()


def _read(task: Task[Any, Any], source: Source) -> Data:
    try:
        return task.read(source)
    except CellError as error:
        if source.spec.inputs is None and error.column in source.inputs and not source.spec.variables:
            advice = (
                "If it is no input, add it to data.exclude. If it holds names, add it to data.categories."
            )
            raise InputError(f"{error}\n{advice}") from error
        raise


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def _left_out(source: Source) -> str:
    reasons = [f"{name} ({role.value})" for name, role in source.left_out.items()]
    return f"Left out: {_listed(reasons)}. Naming a column in data.inputs uses it." if reasons else ""


def _tell_columns(source: Source) -> None:
    if source.spec.generator is None and source.inputs:
        inputs = [name + " (categories)" * (name in source.categories) for name in source.inputs]
        log.info("%s", f"Inputs: {_listed(inputs)}. {_left_out(source)}".strip())


def _resolved(source: Source) -> dict[str, Any]:
    spec = source.spec
    settings = spec.model_dump(mode="json", exclude_defaults=True) | {"inputs": list(source.inputs)}
    if spec.generator is not None:
        settings["generator"] = {"name": spec.generator.name} | spec.generator.model_dump(mode="json")
    return settings


def _matched(test: DataSpec, train: Source) -> DataSpec:
    """The test set's columns in the training order: by name where both have it, and else by position."""

    def ordered(names: Sequence[str], wanted: Sequence[str]) -> tuple[str, ...]:
        if len(names) != len(wanted):
            raise InputError(
                f"it needs {len(train.inputs)} inputs and {len(train.targets)} targets, as training has"
            )
        own = {fold_name(name): name for name in names}
        others = (name for name in names if fold_name(name) not in map(fold_name, wanted))
        return tuple(name if name in names else own.get(fold_name(name)) or next(others) for name in wanted)

    given = [name for name in test.inputs or train.inputs if name not in test.exclude]
    columns = {"inputs": ordered(given, train.inputs), "targets": ordered(test.targets, train.targets)}
    # A small test set cannot show whether its classes are measured, and the training rows already did.
    return test.model_copy(update=columns | {"exclude": (), "categories": columns["targets"]})


def _with_roles_of(train: Source, test: Source) -> Source:
    pairs = zip(test.inputs, train.inputs, strict=True)
    return replace(test, categories=tuple(name for name, first in pairs if first in train.categories))


def _unseen(test: Source, train: Source, task: Task[Any, Any], groups: str | None) -> Source:
    """The test rows without stray copies of training rows. A test set that mostly trains is refused."""
    same_cells = test.digest == train.digest and (test.spec.sheet, test.columns) == (
        train.spec.sheet,
        train.columns,
    )
    if same_cells:
        copied = np.isin(test.rows, train.rows)
    elif test.spec.generator is not None or len(test.columns) != len(train.columns):
        copied = np.zeros(len(test.rows), dtype=bool)
    else:
        alone = not task.shape.ordered and is_measured(train.table, train.numbers)
        copied = repeated(row_hashes(test.table, test.columns), row_hashes(train.table, train.columns), alone)
    if copied.mean() > (0 if same_cells else 0.5):
        fix = "give it another seed" if train.spec.generator else "set data.rows and split.test.rows apart"
        raise InputError(
            f"{copied.sum()} of its rows are training rows too: {fix if same_cells else 'use others'}"
        )
    if groups and (shared := set(test.table.texts(groups)) & set(train.table.texts(groups))):
        raise InputError(f"the group {min(shared)!r} of {groups!r} is among the training rows too")
    if not copied.any() or task.shape.ordered:
        return test
    log.info("Left out %d of %d test rows, which are copies of training rows.", copied.sum(), len(copied))
    return test.take(np.flatnonzero(~copied))


def _check_split(design: Design, split: SplitSpec, source: Source, data: Data, test: Data | None) -> None:
    document, parts = design.document, split.folds or (2 if split.test_fraction else 0)
    if len(data) < parts:
        document.complain(("split",), f"{source.table.source} has too few rows for this split: {len(data)}")
    elif data.groups is not None and (groups := len(np.unique(data.groups))) < parts:
        kind = f"groups of {split.groups!r}" if split.groups else "different rows"
        document.complain(("split",), f"{source.table.source} has too few {kind} for this split: {groups}")
    scored = len(test) if test else round(len(data) * (split.test_fraction or 1 / (split.folds or 1)))
    if split.warmup and split.warmup >= scored:
        document.complain(("split", "warmup"), f"{split.warmup} rows leave none of the {scored} to score")
    document.raise_problems()


def _ranked(design: Design, scores: Sequence[Score]) -> list[Score]:
    if design.rank_by not in (None, *(score.name for score in scores)):
        choices = ", ".join(score.name for score in scores)
        design.document.complain(("rank_by",), f"there is no score {design.rank_by!r}; choose from {choices}")
    design.document.raise_problems()
    return sorted(scores, key=lambda score: score.name != design.rank_by)
