"""A first spec for a table, with the reasons for its choices as comments."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from fnett.data.roles import Role, holds_fuzzy_cells, holds_text
from fnett.data.source import Shape, Source, load_source
from fnett.data.spec import DataSpec
from fnett.errors import InputError
from fnett.experiment import registry
from fnett.experiment.document import checked

_TRAINERS = {
    "classify": "sugeno, rules, constant",
    "regress": "sugeno, rules, linear",
    "cluster": "psom",
    "identify": "state-space, arx",
    "fuzzy": "fuzzy-lm, fuzzy-linear",
}
_MOST_CODES = 10  # a target of more whole numbers than this is taken for a count or a measure
_ROWS_FOR_A_CODE = 5
_FOLDS = 5
_SHOWN_CATEGORIES = 4


def starting_spec(file: Path, targets: Sequence[str], task: str | None, reading: Mapping[str, Any]) -> str:
    spec = checked(DataSpec, {"file": str(file), "targets": tuple(targets), **reading})
    whole = spec.model_copy(update={"missing": "refuse"})  # which leaves no row out
    task = task or _likely_task(load_source(whole, Path(), Shape(fuzzy_cells=True)))
    source = load_source(whole, Path(), registry.task_type(task).shape)
    if not source.inputs and task != "identify":
        raise InputError(f"{file} has no column that can be an input")
    registry.task_type(task).for_source(source)  # which refuses a wrong count of targets
    lines = [f"task: {task}", "data:", f"  file: {_scalar(file.as_posix())}"]
    lines += [f"  {key}: {_value(value)}" for key, value in reading.items()]
    lines += [f"  targets: {_value(targets)}"] * bool(targets)
    lines += _columns(source)
    if task == "identify":
        lines.append("split: {test_fraction: 0.25}  # the end of the record")
    elif task != "cluster" and len(source.table) > 1:
        folds = min(_FOLDS, len(source.table))
        lines.append(
            f"split: {{folds: {folds}}}  # add `groups: COLUMN` if several rows come from one subject"
        )
    return "\n".join([*lines, f"trainers: [{_TRAINERS[task]}]", ""])


def _likely_task(source: Source) -> str:
    table = source.table
    if not source.targets:
        return "cluster"
    if any(holds_fuzzy_cells(table, name) for name in source.targets):
        return "fuzzy"
    target = source.targets[0]
    if holds_text(table, target):
        return "classify"
    values = table.column(target, gaps=True)
    distinct = set(values[values == values].tolist())
    few = len(distinct) <= min(_MOST_CODES, len(table) // _ROWS_FOR_A_CODE)
    return (
        "classify" if few and len(source.targets) == 1 and all(map(float.is_integer, distinct)) else "regress"
    )


def _columns(source: Source) -> Iterator[str]:
    items = {name: f"    - {_scalar(name)}" for name in source.inputs}
    width = min(max(map(len, items.values()), default=0), 40)
    yield "  inputs:" if items else "  inputs: []"
    for name, item in items.items():
        yield f"{item:{width}}  # {_about(source, name)}"
    for name, role in source.left_out.items():
        yield f"    # {_scalar(name)} is left out: {role.value}"
    if Role.CLOCK in source.left_out.values() and source.targets:
        yield "    # If the target depends on earlier rows, use `task: identify`."


def _about(source: Source, name: str) -> str:
    table, is_category = source.table, name in source.categories
    about = "fuzzy numbers" if holds_fuzzy_cells(table, name) else "numbers"
    if is_category:
        levels = sorted(set(table.texts(name, gaps=True)) - {""})
        shown = ", ".join(_scalar(level[:30]) for level in levels[:_SHOWN_CATEGORIES])
        about = f"{len(levels)} {'category' if len(levels) == 1 else 'categories'}: {shown}" + ", ..." * (
            len(levels) > _SHOWN_CATEGORIES
        )
    gaps = int(table.blank(name, words=is_category).sum())
    return about + f"; {gaps:,} of {len(table):,} rows lack it" * (gaps > 0)


def _value(value: str | Sequence[str]) -> str:
    return _scalar(value) if isinstance(value, str) else f"[{', '.join(map(_scalar, value))}]"


def _scalar(text: str) -> str:
    """Text as YAML, on one line. A JSON string is one too."""
    is_plain = re.fullmatch(r"[^\W\d][\w ./()-]*(?<! )", text) and text.lower() not in (
        "null",
        "true",
        "false",
    )
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())
