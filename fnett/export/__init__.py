"""A trained model as one C99 file: a frame for each task around the `core` that the model writes."""

import re
from typing import Any

from fnett.errors import InputError, log
from fnett.export.dynamic import dynamic_frame
from fnett.export.frame import Frame
from fnett.export.fuzzy import fuzzy_frame
from fnett.export.tabular import tabular_frame
from fnett.interfaces.dynamic import Dynamic
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.interfaces.model import Model
from fnett.tasks.contract import Task
from fnett.tasks.fuzzy import FuzzyTask
from fnett.tasks.identify import IdentifyTask
from fnett.tasks.tabular import TabularTask


def c_source(task: Task[Any, Any], model: Model, name: str = "fnett", single: bool = False) -> str:
    """The file's text. Its public names begin with `name`. `single` takes one network of an ensemble."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,19}", name):
        raise InputError(f"--name should be a letter, then up to 19 letters, digits or _, not {name!r}")
    if name in ("core", "frame"):
        raise InputError(f"the file uses names that begin with {name} itself: choose another --name")
    notes = []
    if single:
        model, note = _single(model)
        log.warning("%s", note)
        notes.append(note)
    core = model.c_core(task.names)
    return _frame(task, model).text(name, core, notes)


def _frame(task: Task[Any, Any], model: Model) -> Frame:
    if isinstance(task, TabularTask):
        return tabular_frame(task, model)
    if isinstance(task, FuzzyTask) and isinstance(model, FuzzyMap):
        return fuzzy_frame(task, model)
    if isinstance(task, IdentifyTask) and isinstance(model, Dynamic):
        return dynamic_frame(task, model)
    raise InputError(f"a model of the {task.name} task cannot be exported as C")


def _single(model: Model) -> tuple[Model, str]:
    found = model.single()
    if found is None:
        return model, "This model has no single network to stand for it, so it is exported whole."
    return found.model, (
        f"This is one network of {found.model.parameters:,} parameters in place of {model.parameters:,}. "
        f"{found.measure} is {found.error:.4g}, against {found.whole_error:.4g} for the whole model."
    )
