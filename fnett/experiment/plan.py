"""From a checked spec to its data and its list of runs. Nothing is trained or written."""

import functools
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import fnett
from fnett.datasets.source import DataSpec, Source, load_source
from fnett.datasets.splits import Split, folds, holdout
from fnett.errors import InputError
from fnett.experiment import registry
from fnett.experiment.design import Candidate, Design, Setup, check_run_count
from fnett.experiment.results import FINAL, RESULTS_FORMAT
from fnett.experiment.spec import SplitSpec
from fnett.models.contract import Data, Trainer
from fnett.tasks.contract import Task


@dataclass(frozen=True)
class Dataset:
    """All that a worker needs to know of the data."""

    task: Task[Any, Any]
    data: Data
    test: Data | None
    split: SplitSpec
    simulated: bool
    """Whether the task made the test set, and the rows cannot be divided."""
    settings: Mapping[str, Any]
    """The resolved `data` and `split`, as JSON."""
    data_hash: str

    def rows(self, seed: int, fold: int | str) -> Split | None:
        """A run's training and test rows, the same for every trainer. None if all rows train."""
        if self.split.test_fraction:
            return holdout(len(self.data), self.split.test_fraction, *self.shuffling(seed, self.data))
        if self.split.folds and isinstance(fold, int):
            return folds(len(self.data), self.split.folds, *self.shuffling(seed, self.data))[fold]
        return None

    def shuffling(self, seed: int, data: Data) -> tuple[np.random.Generator | None, Any]:
        if self.task.ordered:
            return None, None
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0,))), self.task.strata(data)


@dataclass(frozen=True)
class Job:
    run: str
    """The run's folder. It ends in a hash of settings, data, seed, fold and code."""
    label: str
    trainer: Trainer[Any]
    dataset: str
    seed: int
    fold: int | str
    swept: Mapping[str, Any]
    validate: bool


@dataclass(frozen=True)
class Plan:
    name: str
    datasets: Mapping[str, Dataset]
    jobs: Sequence[Job]
    manifest: Mapping[str, Any]
    """The experiment as readers of its results need it."""


@functools.cache
def code_version() -> str:
    """The release and a hash of its source, as a checkout changes between releases."""
    source = hashlib.sha256()
    for path in sorted(Path(fnett.__file__).parent.rglob("*.py")):
        source.update(path.read_bytes())
    return f"{fnett.__version__}+{source.hexdigest()[:12]}"


def make_plan(design: Design, frame: pd.DataFrame | None = None) -> Plan:
    """Read and check all data, and ask each trainer whether it can train on it."""
    folds_of = {c.setup: [*range(c.setup.split.folds or 0), FINAL] for c in design.candidates}
    count = sum(len(folds_of[candidate.setup]) for candidate in design.candidates) * len(design.seeds)
    check_run_count(count, design.document.source)
    datasets: dict[str, Dataset] = {}
    key_of: dict[Setup, str] = {}
    described = {}
    for setup in folds_of:
        dataset = _load_dataset(design, setup, frame)
        key = key_of[setup] = _hash(design.task, dataset.data_hash, _without_files(dataset.settings))
        datasets[key] = dataset
        described[key] = _describe(design, setup, dataset, key)
    jobs: dict[str, Job] = {}
    trainers = {}
    for candidate in design.candidates:
        key = key_of[candidate.setup]
        with design.document.blaming(candidate.place):
            candidate.trainer.check(datasets[key].data)
        options = candidate.trainer.model_dump(mode="json")
        trainers[candidate.label] = {
            "use": candidate.trainer.name,
            "sweep": candidate.sweep,
            "options": options,
        }
        for seed in design.seeds:
            for fold in folds_of[candidate.setup]:
                job = _job(candidate, options, key, datasets[key], seed, fold)
                jobs[job.run] = job
    design.document.raise_problems()
    manifest = {
        "format": RESULTS_FORMAT,
        "name": design.name,
        "task": design.task,
        "scores": [asdict(score) for score in registry.entry(design.task).task.scores],
        "datasets": described,
        "trainers": trainers,
        "runs": list(jobs),
    }
    return Plan(design.name, datasets, list(jobs.values()), manifest)


def _hash(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def _without_files(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Data is known by its bytes, wherever the file lies."""
    return {
        key: _without_files(v) if isinstance(v, dict) else v for key, v in settings.items() if key != "file"
    }


def _job(candidate: Candidate, options: Any, key: str, dataset: Dataset, seed: int, fold: int | str) -> Job:
    scored = fold != FINAL or not dataset.split.folds
    validate = bool(candidate.sweep and dataset.split.validation and scored and not dataset.simulated)
    swept = {**candidate.swept, **candidate.setup.swept}
    identity = (
        candidate.label,
        candidate.trainer.name,
        options,
        swept,
        key,
        seed,
        fold,
        validate,
        code_version(),
    )
    slug = re.sub(r"[^A-Za-z0-9]+", "-", candidate.label).strip("-")[:40] or "run"
    run = f"{slug}-seed{seed}-{fold if fold == FINAL else f'fold{fold}'}-{_hash(*identity)}"
    return Job(run, candidate.label, candidate.trainer, key, seed, fold, swept, validate)


def _load_dataset(design: Design, setup: Setup, frame: pd.DataFrame | None) -> Dataset:
    task_type = registry.entry(design.task).task
    document, split = design.document, setup.split

    def load(spec: DataSpec) -> Source:
        return load_source(spec, document.folder, task_type.class_targets, frame)

    given = {} if frame is None else {"file": None, "generator": None}
    source = load(setup.data.model_copy(update=given))
    if not (source.inputs or task_type.ordered):
        document.complain(("data",), "there are no inputs")
    if setup.data.variables and "variables" not in task_type.model_fields:
        document.complain(("data", "variables"), "only the fuzzy task has variables")
    for place, value in ((("data", "recording"), setup.data.recording), (("split", "warmup"), split.warmup)):
        if value is not None and not task_type.ordered:
            document.complain(place, f"only a series has this, and the task is {task_type.name}")
    document.raise_problems()
    task = task_type.for_source(source)
    try:
        data = task.read(source)
    except InputError as error:
        # A column that fails in its very first row is likely a name or a remark.
        if setup.data.inputs is None and f", line {source.table.lines[0]}," in str(error):
            raise InputError(
                f"{error}\nEvery other column is an input, unless data.inputs names them."
            ) from error
        raise
    test = task.own_test(data)
    simulated = test is not None
    settings = {"data": _resolved(source), "split": split.model_dump(mode="json", exclude_none=True)}
    data_hash = source.digest
    if simulated and (split.folds or split.test_fraction or split.test):
        document.complain(("split",), f"the {task.name} task simulates its own test data, and takes no split")
    elif setup.test is not None:
        own_table = (setup.test.file, setup.test.generator) != (setup.data.file, setup.data.generator)
        changes = {"inputs": setup.test.inputs or source.inputs} | ({} if own_table else given)
        test_source = load(setup.test.model_copy(update=changes))
        with document.blaming(("split", "test")):
            _check_test(source, test_source)
        document.raise_problems()
        test = task_type.for_source(test_source).read(test_source)
        settings["split"]["test"] = _resolved(test_source)
        data_hash = hashlib.sha256((source.digest + test_source.digest).encode()).hexdigest()
    elif len(data) < (split.folds or (2 if split.test_fraction else 0)):
        document.complain(("split",), f"{source.table.source} has too few rows for this split: {len(data)}")
    scored = len(test) if test else round(len(data) * (split.test_fraction or 1 / (split.folds or 1)))
    if split.warmup and split.warmup >= scored:
        document.complain(("split", "warmup"), f"{split.warmup} rows leave none of the {scored} to score")
    document.raise_problems()
    return Dataset(task, data, test, split, simulated, settings, data_hash)


def _resolved(source: Source) -> dict[str, Any]:
    spec = source.spec
    settings = spec.model_dump(mode="json", exclude_defaults=True) | {"inputs": list(source.inputs)}
    if spec.generator is not None:
        settings["generator"] = {"name": spec.generator.name} | spec.generator.model_dump(mode="json")
    return settings


def _check_test(train: Source, test: Source) -> None:
    if (len(test.inputs), len(test.targets)) != (len(train.inputs), len(train.targets)):
        raise InputError(
            f"it needs {len(train.inputs)} inputs and {len(train.targets)} targets, as training has"
        )
    same = ("file", "generator", "sheet", "targets")
    if (
        all(getattr(train.spec, key) == getattr(test.spec, key) for key in same)
        and train.inputs == test.inputs
    ):
        shared = np.intersect1d(train.table.lines, test.table.lines, assume_unique=True)
        if len(shared):
            fix = (
                "give it another seed" if train.spec.generator else "set data.rows and split.test.rows apart"
            )
            raise InputError(f"{len(shared)} of its rows are training rows too: {fix}")


def _describe(design: Design, setup: Setup, dataset: Dataset, key: str) -> dict[str, Any]:
    split, data = setup.split, dataset.settings["data"]
    share = split.test_fraction or (1 / split.folds if split.folds else None)
    shuffled = share is not None and not dataset.task.ordered
    if split.folds:
        scoring = f"{split.folds}-fold cross-validation"
    elif split.test_fraction:
        scoring = f"test score on {split.test_fraction:.0%} of the rows"
    elif dataset.test is not None:
        scoring = "test score on " + (
            "a simulation" if dataset.simulated else f"{len(dataset.test)} other rows"
        )
    else:
        scoring = "training score"
    return {
        "source": data.get("file")
        or (f"synthetic {data['generator']['name']}" if "generator" in data else "table"),
        "rows": len(dataset.data),
        "swept": dict(setup.swept),
        "scoring": scoring,
        "part": "train" if share is None and dataset.test is None else "test",
        "folds": split.folds,
        "resampled_share": share if shuffled or split.folds else None,
        # Only runs that were scored on the very same rows may be ranked together.
        "basis": _hash(key, sorted(design.seeds) if shuffled else None),
    }
