"""Doing runs on this machine: in this process or in workers, with the same bits."""

import functools
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from fnett.experiment.dataset import Dataset
from fnett.experiment.execute import Outcome, execute, failure
from fnett.experiment.plan import Job

Outcomes = Generator[Outcome, None, None]
_WORKERS_PAY_AFTER = 2.5
"""Seconds of remaining work at which starting workers saves more than it costs."""


def run_locally(
    jobs: Sequence[Job], datasets: Mapping[str, Dataset], workers: int | None, time_limit: float | None
) -> Outcomes:
    """With no count of workers, start here and move to all cores once that promises to pay."""
    for trainer in {type(job.trainer): job.trainer for job in jobs}.values():
        trainer.prepare()  # compile once, before workers would each do it
    cores = workers or _cores()
    waiting = deque(jobs)
    with threadpool_limits(1):  # this puts the caller's thread counts back
        start = time.perf_counter()
        while waiting:
            can_share = cores > 1 and len(waiting) > 1
            spent, done = time.perf_counter() - start, len(jobs) - len(waiting)
            # One slow first run may only have been warming up.
            if can_share and (workers or (done and (spent - 0.1) / done * len(waiting) > _WORKERS_PAY_AFTER)):
                break
            patience = _WORKERS_PAY_AFTER / 2
            on_trial = can_share and (time_limit is None or time_limit > patience)
            outcome = execute(waiting[0], datasets[waiting[0].dataset], patience if on_trial else time_limit)
            if on_trial and outcome.timed_out:
                break
            waiting.popleft()
            yield outcome
        if waiting:
            yield from _run_in_workers(list(waiting), datasets, min(cores, len(waiting)), time_limit)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run_in_workers(
    jobs: Sequence[Job], datasets: Mapping[str, Dataset], workers: int, time_limit: float | None
) -> Outcomes:
    import joblib
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    waiting = {job.run: job for job in jobs}

    def attempt(batch: Sequence[Job]) -> Outcomes:
        calls = (joblib.delayed(_work)(job, datasets[job.dataset], time_limit, os.getpid()) for job in batch)
        with joblib.parallel_config("loky", inner_max_num_threads=1), _ctrl_c_kept_from_children():
            outcomes = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)(calls)
        try:
            for outcome in outcomes:
                del waiting[outcome.record["row"]["run"]]
                yield outcome
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib remarks on the runs that it cancels
                outcomes.close()

    while waiting:
        try:
            yield from attempt(list(waiting.values()))
        except TerminatedWorkerError:
            # The pool cannot tell whose worker died, so each run that was under way gets a try alone.
            for job in list(waiting.values())[:workers]:
                try:
                    yield from attempt([job])
                except TerminatedWorkerError:
                    del waiting[job.run]
                    yield failure(job, "its worker process died, perhaps for lack of memory")


@contextmanager
def _ctrl_c_kept_from_children() -> Iterator[None]:
    """Processes that start in here ignore Ctrl-C. Their parent ends them, with no traceback."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _work(job: Job, dataset: Dataset, time_limit: float | None, parent: int) -> Outcome:
    _end_with(parent)
    return execute(job, dataset, time_limit)


@functools.cache
def _end_with(parent: int) -> None:
    """A worker whose parent was killed would otherwise live on for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
