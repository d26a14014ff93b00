"""Doing runs on this machine: in this process or in workers, with the same bits."""

import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from threadpoolctl import threadpool_limits

from fnett.experiment.dataset import Dataset
from fnett.experiment.execute import Outcome, failure, in_thread
from fnett.experiment.plan import Job
from fnett.experiment.worker import Worker, WorkerDiedError

Outcomes = Generator[Outcome, None, None]
_WORKERS_PAY_AFTER = 2.0
"""Seconds of remaining work at which starting workers saves more than it costs."""
_GLANCE = 0.1  # seconds; on Windows, Ctrl-C is only noticed between waits


def run_locally(
    jobs: Sequence[Job], datasets: Mapping[str, Dataset], workers: int | None, time_limit: float | None
) -> Outcomes:
    """With no count of workers, start here and move to all cores once that promises to pay.

    A time limit always takes workers, as only a process can be stopped.
    """
    for trainer in {type(job.trainer): job.trainer for job in jobs}.values():
        trainer.prepare()  # compile once, before workers would each do it
    cores = 1 if os.environ.get("JOBLIB_MULTIPROCESSING") == "0" else workers or _free_cores()
    orphans: list[Job] = []
    with threadpool_limits(1):  # this puts the caller's thread counts back
        here = time_limit is None and (workers is None or cores == 1 or len(jobs) == 1)
        yield from _share_out(jobs, datasets, cores, time_limit, here, orphans)
        for job in orphans:  # the others may have taken the memory, so each gets a try alone
            again: list[Job] = []
            yield from _share_out([job], datasets, 1, time_limit, False, again)
            if again:
                yield failure(job, "its worker process died, perhaps for lack of memory")


def _free_cores() -> int:
    """One, inside a pool of the user's, which already shares the cores out."""
    if multiprocessing.current_process().daemon:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _share_out(
    jobs: Sequence[Job],
    datasets: Mapping[str, Dataset],
    cores: int,
    time_limit: float | None,
    here: bool,
    orphans: list[Job],
) -> Outcomes:
    """Keep a run going on each core, or one while they are done `here`. Spare cores go to the runs' threads.

    `orphans` gets the runs whose worker died.
    """
    waiting, workers = deque(jobs), [Worker(time_limit) for _ in range(min(cores, len(jobs)))]
    running: dict[Future[Outcome], tuple[Job, Worker | None]] = {}
    abandoned, start = threading.Event(), time.perf_counter()
    try:
        while waiting or running:
            # The first run may only be warming up, and the one under way counts as if it had just ended.
            pace = (time.perf_counter() - start - 0.1) / max(len(jobs) - len(waiting), 1)
            if cores > 1 and pace * len(waiting) > _WORKERS_PAY_AFTER:
                here = False
            while waiting and len(running) < (1 if here else cores):
                job, busy = waiting.popleft(), [worker for _, worker in running.values()]
                if here:
                    running[in_thread(job, datasets[job.dataset], cores, abandoned)] = job, None
                else:
                    idle = next(worker for worker in workers if worker not in busy)
                    running[idle.submit(job, datasets[job.dataset], cores // len(workers))] = job, idle
            for future in wait(running, _GLANCE, FIRST_COMPLETED).done:
                job, worker = running.pop(future)
                try:
                    yield worker.outcome(job, future) if worker else future.result()
                except WorkerDiedError:
                    orphans.append(job)
    finally:
        abandoned.set()
        for worker in workers:
            worker.stop()
