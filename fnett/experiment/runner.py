"""Doing a plan's runs into a folder, and continuing where an earlier command stopped."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from itertools import chain, count
from pathlib import Path

from pydantic import Field

from fnett.data.reading.text import file_name
from fnett.errors import log
from fnett.experiment.cluster import connect, run_on_cluster
from fnett.experiment.execute import Outcome, failure
from fnett.experiment.local import run_locally
from fnett.experiment.plan import Job, Plan
from fnett.experiment.results import Experiment, Row
from fnett.experiment.store import Store, belongs_to_another, check_folder
from fnett.files import portable_name
from fnett.options import Options


class RunOptions(Options):
    jobs: int | None = Field(None, ge=1)
    scheduler: str | None = None
    fail_fast: bool = False
    time_limit: float | None = Field(None, gt=0, le=1e9)


def run_plan(
    plan: Plan, folder: Path, options: RunOptions, on_progress: Callable[[int], None] | None = None
) -> Experiment:
    """Do the runs that `folder` lacks. `on_progress` hears how many of the plan's runs are done."""
    check_folder(folder, plan.sources)
    with ExitStack() as stack:
        client = stack.enter_context(connect(options.scheduler)) if options.scheduler else None
        store = stack.enter_context(Store.opened(folder, plan.manifest, plan.spec))
        rows = dict(store.finished)
        waiting = {job.run: job for job in plan.jobs if job.run not in rows}
        if rows:
            log.info("%d of %d runs are already done; %d to run.", len(rows), len(plan.jobs), len(waiting))
        jobs = list(waiting.values())
        outcomes = (
            run_on_cluster(client, jobs, plan.datasets, options.time_limit)
            if client
            else run_locally(jobs, plan.datasets, options.jobs, options.time_limit)
        )
        report = on_progress or (lambda _done: None)
        try:
            report(len(rows))
            for outcome in stack.enter_context(closing(outcomes)):
                run = outcome.record["row"]["run"]
                rows[run] = _save(store, waiting[run], outcome)
                report(len(rows))
                if options.fail_fast and rows[run]["status"] == "failed":
                    break
        finally:
            table = [rows[job.run] for job in plan.jobs if job.run in rows]
            store.save_table(table)
    return Experiment(folder, dict(plan.manifest), table)


def _save(store: Store, job: Job, outcome: Outcome) -> Row:
    try:
        store.save_run(outcome.record, outcome.files)
    except OSError as error:
        outcome = failure(job, f"cannot write its files: {error.strerror}")
        with suppress(OSError):
            store.save_run(outcome.record, {})
    row: Row = outcome.record["row"]
    return row


def default_folder(plan: Plan, parent: Path | None = None) -> Path:
    """results/NAME, or NAME-2 and so on where that holds the results of another spec."""
    first = (parent or Path("results")) / file_name(portable_name(plan.name))
    folders = chain([first], (first.with_name(f"{first.name}-{number}") for number in count(2)))
    folder = next(folder for folder in folders if not belongs_to_another(folder, plan.spec))
    if folder != first:
        log.info("%s holds the results of another spec, so this one uses %s.", first, folder)
    return folder
