"""From a checked spec to its data and its list of runs. Nothing is trained or written."""

import functools
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import fnett
from fnett.data.source import find_file
from fnett.experiment.dataset import Dataset, load_dataset
from fnett.experiment.design import Candidate, Design, Setup, check_run_count
from fnett.experiment.plugins import Plugin, code_of, source_hash
from fnett.experiment.results import FINAL, RESULTS_FORMAT
from fnett.interfaces.trainer import Trainer


@dataclass(frozen=True)
class Job:
    run: str
    """The run's folder. It ends in a hash of settings, data, seed, fold and code."""
    label: str
    plugins: tuple[Plugin, ...]
    """They come before the trainer, which a worker can only unpickle once they are imported."""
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
    spec: Path | None
    """None for a spec from Python."""
    sources: Sequence[Path]
    """The tables that it reads."""


@functools.cache
def code_version() -> str:
    """The release and a hash of its source, as a checkout changes between releases."""
    sources = sorted(Path(fnett.__file__).parent.rglob("*.py"), key=Path.as_posix)
    return f"{fnett.__version__}+{source_hash([path.read_bytes() for path in sources])}"


def make_plan(design: Design, frame: pd.DataFrame | None = None) -> Plan:
    """Read and check all data, and ask each trainer whether it can train on it."""
    folds_of = {c.setup: [*range(c.setup.split.folds or 0), FINAL] for c in design.candidates}
    count = sum(len(folds_of[candidate.setup]) for candidate in design.candidates) * len(design.seeds)
    check_run_count(count, design.document.source)
    datasets: dict[str, Dataset] = {}
    key_of: dict[Setup, str] = {}
    described = {}
    for setup in folds_of:
        dataset = load_dataset(design, setup, frame)
        key = key_of[setup] = _hash(design.task, dataset.data_hash, _without_files(dataset.settings))
        datasets[key] = dataset
        described[key] = _describe(design, setup, dataset, key)
    encoded = {key: d.task.fitted(d.data).encode(d.data) for key, d in datasets.items()}
    jobs: dict[str, Job] = {}
    trainers = {}
    for candidate in design.candidates:
        key = key_of[candidate.setup]
        with design.document.blaming(candidate.place):
            candidate.trainer.check(encoded[key])
        options = candidate.trainer.model_dump(mode="json")
        trainers[candidate.label] = {
            "use": candidate.trainer.name,
            "sweep": candidate.sweep,
            "options": options,
        }
        for seed in design.seeds:
            for fold in folds_of[candidate.setup]:
                job = _job(candidate, design.plugins, options, key, datasets[key], seed, fold)
                jobs[job.run] = job
    design.document.raise_problems()
    manifest = {
        "format": RESULTS_FORMAT,
        "name": design.name,
        "task": design.task,
        "scores": [asdict(score) for score in next(iter(datasets.values())).scores],
        "datasets": described,
        "trainers": trainers,
        "runs": list(jobs),
    }
    files = {data.file for setup in folds_of for data in (setup.data, setup.test) if data and data.file}
    sources = [] if frame is not None else [find_file(name, design.document.folder) for name in files]
    return Plan(design.name, datasets, list(jobs.values()), manifest, design.document.path, sources)


def _hash(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def _without_files(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Data is known by its bytes, wherever the file lies."""
    return {
        key: _without_files(v) if isinstance(v, dict) else v for key, v in settings.items() if key != "file"
    }


def _job(
    candidate: Candidate,
    plugins: tuple[Plugin, ...],
    options: Any,
    key: str,
    dataset: Dataset,
    seed: int,
    fold: int | str,
) -> Job:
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
        code_of(type(candidate.trainer)),
    )
    slug = (
        re.sub(r"[^A-Za-z0-9]+", "-", re.sub(r"^sklearn\.\w+\.", "", candidate.label)).strip("-")[:40]
        or "run"
    )
    run = f"{slug}-seed{seed}-{fold if fold == FINAL else f'fold{fold}'}-{_hash(*identity)}"
    return Job(run, candidate.label, plugins, candidate.trainer, key, seed, fold, swept, validate)


def _describe(design: Design, setup: Setup, dataset: Dataset, key: str) -> dict[str, Any]:
    split, data = setup.split, dataset.settings["data"]
    share = split.test_fraction or (1 / split.folds if split.folds else None)
    shuffled = share is not None and not dataset.task.shape.ordered
    if split.folds:
        scoring = f"{split.folds}-fold cross-validation"
    elif split.test_fraction:
        scoring = f"test score on {split.test_fraction:.0%} of the rows"
    elif dataset.test is not None:
        scoring = "test score on " + (
            "a simulation" if dataset.simulated else f"{len(dataset.test)} other rows"
        )
    else:
        scoring = "training score" if len(dataset.data) else "no rows to score"
    if split.groups and share is not None:
        scoring += f", grouped by {split.groups}"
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
