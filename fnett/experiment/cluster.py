"""Doing runs on a Dask cluster, which shares no disk with this machine."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from fnett.errors import InputError, log
from fnett.experiment.dataset import Dataset
from fnett.experiment.execute import Outcome, execute, failure
from fnett.experiment.local import Outcomes
from fnett.experiment.plan import Job, code_version
from fnett.experiment.worker import Worker

_CONNECT_SECONDS = 4


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask: install fnett with its extra, as in pip install ".[dask]"'
        ) from error
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        with _quiet(logging.getLogger("distributed")), client:
            _check_workers(client, address)
            yield client


@contextmanager
def _quiet(logger: logging.Logger) -> Iterator[None]:
    """Dask logs a traceback for each thing that a lost scheduler breaks, and fnett names the cause once."""
    loggers = [logger, logger.getChild("client")]
    levels = [each.level for each in loggers]
    for each in loggers:
        each.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for each, level in zip(loggers, levels, strict=True):
            each.setLevel(level)


def _check_workers(client: Any, address: str) -> None:
    try:
        workers = client.run(_require, code_version())
    except Exception as error:
        raise InputError(f"the workers at {address} need the same fnett as this machine: {error}") from error
    if not workers:
        log.warning("The scheduler at %s has no workers yet. Waiting for one.", address)


def _require(version: str) -> None:
    if code_version() != version:
        raise InputError(f"a worker has fnett {code_version()}, not {version}")


def run_on_cluster(
    client: Any, jobs: Sequence[Job], datasets: Mapping[str, Dataset], time_limit: float | None
) -> Outcomes:
    from distributed import as_completed
    from distributed.comm import CommClosedError

    address = client.scheduler.address
    # As a task, not scattered, a data set is sent once and yet outlives any worker that holds it.
    sent = {
        key: client.submit(_unwrap, _Opaque(datasets[key]), pure=False)
        for key in {job.dataset for job in jobs}
    }
    futures = client.map(
        _work,
        [_Opaque(job) for job in jobs],
        [sent[job.dataset] for job in jobs],
        time_limit=time_limit,
        version=code_version(),
        pure=False,
    )
    job_of = {future.key: job for future, job in zip(futures, jobs, strict=True)}
    completed = as_completed(futures, loop=client.loop)
    del futures  # so that the cluster can forget each result once it is fetched
    for future in completed:
        try:
            outcome = future.result()
        except (CancelledError, CommClosedError) as error:
            raise ConnectionError(
                f"lost the Dask scheduler at {address}. The same command keeps the finished runs."
            ) from error
        except Exception as error:  # such as a run that killed each worker it was given to
            outcome = failure(job_of[future.key], f"{type(error).__name__}: {error}")
        yield outcome


class _Opaque:
    """Keeps Dask from taking a dataclass apart in search of futures."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unwrap(dataset: _Opaque) -> Any:
    return dataset.value


def _work(job: _Opaque, dataset: Dataset, time_limit: float | None, version: str) -> Outcome:
    _require(version)  # it may have joined late
    if time_limit is None:
        return execute(job.value, dataset)
    worker = Worker(time_limit)  # only a process can be stopped
    try:
        return worker.outcome(job.value, worker.submit(job.value, dataset))
    finally:
        worker.stop()
