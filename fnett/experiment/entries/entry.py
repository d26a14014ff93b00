"""What a task offers."""

from dataclasses import dataclass
from typing import Any

from fnett.datasets.generators.contract import Generator
from fnett.models.contract import Trainer
from fnett.tasks.contract import Task


@dataclass(frozen=True)
class Entry:
    task: type[Task[Any, Any]]
    trainers: tuple[type[Trainer[Any]], ...]
    """The first is the default."""
    generators: tuple[type[Generator], ...] = ()
