"""One run: split, fit, score. It touches no disk, so it can happen on any machine."""

import functools
import platform
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from fnett.arrays import Ints
from fnett.data.splits import holdout
from fnett.errors import InputError
from fnett.experiment.dataset import Dataset
from fnett.experiment.model_file import SavedModel, model_bytes
from fnett.experiment.plan import Job, code_version
from fnett.experiment.results import HISTORY, MODEL, PREDICTIONS, RESULTS_FORMAT
from fnett.interfaces.trainer import Data, OnStep
from fnett.numerics.threads import using_cores
from fnett.tasks.contract import Evaluation
from fnett.writing import frame_csv, plain, rows_csv, setting_text

_MOST_HISTORY_ROWS = 2_000
_FEWEST_ROWS_FOR_THREADS = 500
"""With fewer, kernels are brief, and threads lose time waiting for the interpreter."""


@dataclass(frozen=True)
class Outcome:
    record: dict[str, Any]
    """What `result.json` holds. Its `row` is the run's line in the results."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    timed_out: bool = False


class _AbandonedError(Exception):
    """Ends a fit that nobody waits for any more."""


def execute(job: Job, dataset: Dataset, cores: int = 1, abandoned: threading.Event | None = None) -> Outcome:
    """Do a run, or say why it failed. Once it is `abandoned`, the trainer's next step ends it."""
    try:
        job.trainer.prepare()
        _thread_pools(len(sys.modules)).limit(limits=1)  # BLAS sums depend on the count of threads
        with using_cores(cores if len(dataset.data) >= _FEWEST_ROWS_FOR_THREADS else 1):
            return _run(job, dataset, abandoned or threading.Event())
    except InputError as error:
        return failure(job, str(error))
    except (Exception, SystemExit) as error:
        return failure(job, f"{type(error).__name__}: {error}", traceback.format_exc())


def in_thread(
    job: Job, dataset: Dataset, cores: int, abandoned: threading.Event | None = None
) -> Future[Outcome]:
    """Begin a run in a thread that nothing waits for, so that no long library call delays Ctrl-C."""
    future: Future[Outcome] = Future()

    def work() -> None:
        future.set_result(execute(job, dataset, cores, abandoned))

    threading.Thread(target=work, daemon=True).start()
    return future


def failure(job: Job, error: str, trace: str | None = None) -> Outcome:
    row = _row(job, "failed") | {"error": error}
    return Outcome({"format": RESULTS_FORMAT, "row": row, "stop_reason": error, "traceback": trace})


@functools.lru_cache(maxsize=1)
def _thread_pools(_modules_imported: int) -> ThreadpoolController:
    """Finding the loaded libraries is slow, and needed again only after an import."""
    return ThreadpoolController()


def _row(job: Job, status: str) -> dict[str, Any]:
    row = {"run": job.run, "trainer": job.label, "seed": job.seed, "fold": job.fold, "status": status}
    swept = {
        key: setting_text(value) if isinstance(value, list | dict) else value
        for key, value in job.swept.items()
    }
    return (
        row
        | {"fit_seconds": None, "parameters": None}
        | swept
        | {"dataset": job.dataset, "format": RESULTS_FORMAT}
    )


def _rng(job: Job) -> np.random.Generator:
    return np.random.default_rng([job.seed, job.fold + 1] if isinstance(job.fold, int) else job.seed)


def _run(job: Job, dataset: Dataset, abandoned: threading.Event) -> Outcome:
    train, test = dataset.data, dataset.test
    if rows := dataset.rows(job.seed, job.fold):
        train, test = train.take(rows[0]), train.take(rows[1])
    task = dataset.task.fitted(train)
    parts = {part: task.encode(data) for part, data in (("train", train), ("test", test)) if data is not None}
    history: list[dict[str, Any]] = []

    def still_wanted(**_values: float | str) -> None:
        if abandoned.is_set():
            raise _AbandonedError

    def record_step(**values: float | str) -> None:
        still_wanted()
        history.append({"step": len(history), "seconds": time.perf_counter() - start, **values})

    start = time.perf_counter()
    fit = job.trainer.fit(parts["train"], _rng(job), record_step)
    seconds = time.perf_counter() - start
    if fit.model.kind is not None:  # only a saved model can be asked for bands
        task = task.calibrated(
            fit, parts["train"], lambda rows: job.trainer.fit(rows, _rng(job), still_wanted).model
        )

    evaluations = {
        part: task.evaluate(fit.model, data, dataset.split.warmup)
        for part, data in parts.items()
        if len(data)
    }
    scores = {
        f"{part}_{name}": v for part, result in evaluations.items() for name, v in result.scores.items()
    }
    if job.validate:
        scores |= _validation_scores(job, dataset, train, still_wanted)
    files = {HISTORY: rows_csv(plain(_thinned(history)) or [{"step": 0, "seconds": seconds}]).encode()}
    diverged = False
    if evaluations:  # an expert's model may have no rows
        scored = list(evaluations.values())[-1]
        diverged = scored.diverged or not np.isfinite(scored.scores.get(task.scores[0].name, 0))
        diverged |= "train" in evaluations and evaluations["train"].worse_than_mean
        row_numbers = dataset.row_numbers[rows[1]] if rows else dataset.row_numbers
        files |= _scored_files(scored, None if dataset.simulated else row_numbers)
    if fit.model.kind is not None:
        files[MODEL] = model_bytes(SavedModel(task, job.trainer.name, fit.model, dataset.reading))

    row = _row(job, "diverged" if diverged else "ok")
    row |= {"fit_seconds": seconds, "parameters": fit.model.parameters} | scores | dict(fit.figures)
    trainer = {"use": job.trainer.name, "label": job.label} | job.trainer.model_dump(mode="json")
    record = {
        "format": RESULTS_FORMAT,
        "row": row,
        "stop_reason": fit.stop_reason,
        "chosen": fit.chosen,
        "spec": {"task": task.name, **dataset.settings, "seeds": [job.seed], "trainers": [trainer]},
        "data_hash": dataset.data_hash,
        "versions": _versions(),
    }
    return Outcome(plain(record), files)


def _scored_files(scored: Evaluation, row_numbers: Ints | None) -> dict[str, bytes]:
    predictions = scored.predictions
    if row_numbers is not None and "row" not in predictions:
        predictions = pd.concat([pd.Series(row_numbers, predictions.index, name="row"), predictions], axis=1)
    tables = {f"{name}.csv": table for name, table in scored.tables.items()} | {PREDICTIONS: predictions}
    return {name: frame_csv(table).encode() for name, table in tables.items()}


def _validation_scores(job: Job, dataset: Dataset, train: Data, on_step: OnStep) -> dict[str, float]:
    """Scores of one more fit, on training rows that it did not see. Too few rows for that give none."""
    if len(train) < 2:
        return {}
    fitted, held = holdout(len(train), dataset.split.validation, *dataset.shuffling(job.seed, train))
    try:
        task = dataset.task.fitted(train.take(fitted))
        model = job.trainer.fit(task.encode(train.take(fitted)), _rng(job), on_step).model
        scores = task.evaluate(model, task.encode(train.take(held)), None).scores
    except InputError:
        return {}
    return {
        f"validation_{score.name}": scores[score.name] for score in dataset.scores if score.name in scores
    }


def _thinned(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The early steps, where most happens, then evenly spaced ones up to the last."""
    if len(history) <= _MOST_HISTORY_ROWS:
        return history
    early = _MOST_HISTORY_ROWS // 2
    return history[:early] + [
        history[step] for step in np.linspace(early, len(history) - 1, early).astype(int)
    ]


def _versions() -> dict[str, str]:
    return {
        "fnett": code_version(),
        "python": platform.python_version(),
        "numpy": np.__version__,
        "pandas": pd.__version__,
    }
