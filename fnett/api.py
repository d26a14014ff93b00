"""Running and comparing experiments from Python, on the same code as the commands."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fnett.experiment.design import load_design
from fnett.experiment.document import checked
from fnett.experiment.plan import make_plan
from fnett.experiment.plugins import Plugin
from fnett.experiment.results import read_experiments
from fnett.experiment.runner import RunOptions, default_folder, run_plan
from fnett.experiment.store import table_columns
from fnett.report import comparison


def run(
    spec: str | Path | Mapping[str, Any],
    *,
    data: pd.DataFrame | None = None,
    out: str | Path | None = None,
    plugins: Sequence[str | Path] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
    fail_fast: bool = False,
) -> pd.DataFrame:
    """Do what `fnett train` does, and return the rows of `results.csv`.

    `spec` is a YAML file, or its content, in which case paths start from the working folder.
    `data` stands in for `data.file`. `out` defaults to `results/<name>`, and is in the frame's `attrs`.
    A run that fails has the status "failed"; a bad spec or bad data raises `InputError`.
    """
    how = {"jobs": jobs, "scheduler": scheduler, "time_limit": time_limit, "fail_fast": fail_fast}
    options = checked(RunOptions, how)
    own = [Plugin.read(file) for file in plugins]
    plan = make_plan(load_design(spec if isinstance(spec, Mapping) else Path(spec), plugins=own), data)
    experiment = run_plan(plan, default_folder(plan) if out is None else Path(out), options)
    results = pd.DataFrame(experiment.rows, columns=table_columns(experiment.rows))
    results.attrs["out"] = str(experiment.folder)
    return results


def compare(folder: str | Path, *more: str | Path) -> pd.DataFrame:
    """What `fnett compare --format csv` writes: one row for each trainer and setting."""
    experiments = read_experiments(map(Path, (folder, *more)))
    return pd.DataFrame(comparison.records(comparison.compare(experiments)))
