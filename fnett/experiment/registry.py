"""Every task with its trainers and generators."""

import importlib
import importlib.util

from fnett.experiment.entries.entry import Entry

TASKS = tuple(
    task
    for task in ("fuzzy", "classify", "regress", "cluster", "decode", "identify")
    if importlib.util.find_spec(f"fnett.experiment.entries.{task}")
)


def entry(task: str) -> Entry:
    found: Entry = importlib.import_module(f"fnett.experiment.entries.{task}").ENTRY
    return found
