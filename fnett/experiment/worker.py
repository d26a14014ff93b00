"""A process that does one run at a time. Unlike a thread, it can be stopped whatever the trainer is doing."""

import faulthandler
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fnett.experiment.dataset import Dataset
from fnett.experiment.execute import Outcome, execute, failure, in_thread
from fnett.experiment.plan import Job

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_GRACE = 1.0  # seconds past the time limit, after which a trainer that blocks all of Python is ended


class WorkerDiedError(Exception):
    """The process ended during a run, for another reason than the time limit."""


class Worker:
    """Its process starts with the first run, and again after one that it did not survive."""

    def __init__(self, time_limit: float | None) -> None:
        self._time_limit, self._since = time_limit, 0.0
        self._executor: Any = None

    def submit(self, job: Job, dataset: Dataset, cores: int = 1) -> Future[Outcome]:
        from joblib.externals.loky import ProcessPoolExecutor

        if self._executor is None:
            with _starting_children():
                self._executor = ProcessPoolExecutor(1, env=_ONE_THREAD)
                self._executor.submit(_end_with, os.getpid())
        self._since = time.monotonic()
        try:
            future: Future[Outcome] = self._executor.submit(_work, job, dataset, cores, self._time_limit)
        except BrokenExecutor as error:  # it died between two runs
            (future := Future()).set_exception(error)
        return future

    def outcome(self, job: Job, future: Future[Outcome]) -> Outcome:
        """Of the run that `submit` began."""
        try:
            outcome = future.result()
        except BrokenExecutor as error:
            self.stop()
            if self._time_limit is None or time.monotonic() - self._since < self._time_limit + _GRACE:
                raise WorkerDiedError from error
            return _late(job, self._time_limit)
        except Exception as error:  # such as a user's trainer that cannot be sent to another process
            return failure(job, f"{type(error).__name__}: {error}")
        if outcome.timed_out:
            self.stop()
        return outcome

    def stop(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None


@contextmanager
def _starting_children() -> Iterator[None]:
    """Processes that start in here ignore Ctrl-C: their parent ends them, with no traceback.

    Python lets no worker of a pool have children, lest they be orphaned. These end with their parent.
    """
    process, is_main = (
        multiprocessing.current_process(),
        threading.current_thread() is threading.main_thread(),
    )
    was_daemon, process.daemon = process.daemon, False
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if is_main else None
    try:
        yield
    finally:
        process.daemon = was_daemon
        if is_main:
            signal.signal(signal.SIGINT, handler)


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would otherwise live on."""
    import psutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # which Windows does not pass on to children

    def watch() -> None:
        while os.getppid() == parent if os.name == "posix" else psutil.pid_exists(parent):
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _late(job: Job, time_limit: float) -> Outcome:
    return Outcome(failure(job, f"stopped at the time limit of {time_limit:g} s").record, timed_out=True)


def _work(job: Job, dataset: Dataset, cores: int, time_limit: float | None) -> Outcome:
    if time_limit is None:
        return execute(job, dataset, cores)
    job.trainer.prepare()  # imports and compilation do not count
    with Path(os.devnull).open("w") as nowhere:
        # This timer needs nothing of the interpreter, which a long call into a library may never release.
        faulthandler.dump_traceback_later(time_limit + _GRACE, exit=True, file=nowhere)
        start = time.monotonic()
        try:
            outcome = in_thread(job, dataset, cores).result(time_limit)
            return outcome if time.monotonic() - start <= time_limit else _late(job, time_limit)
        except TimeoutError:
            return _late(job, time_limit)
        finally:
            faulthandler.cancel_dump_traceback_later()
