"""A spec's `data` section, and the table that it stands for."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import AliasChoices, BeforeValidator, Field, NonNegativeInt, SerializeAsAny, model_validator

from fnett.datasets.bundled import BUNDLED
from fnett.datasets.generators.contract import Generator
from fnett.datasets.reader import ReadOptions, parse_table
from fnett.datasets.table import Table
from fnett.datasets.text import file_name, read_bytes
from fnett.datasets.variables import Variable
from fnett.errors import InputError, log, suggest
from fnett.names import fold_name


def one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


Names = Annotated[tuple[str, ...], BeforeValidator(one_or_many)]


class MissingDataError(InputError):
    """A spec's file is not there, as public data is not until users fetch it."""


class DataSpec(ReadOptions):
    """Where the rows come from and what their columns mean."""

    file: str | None = None
    """A table beside the spec, or else under the folder that FNETT_DATA names."""
    generator: SerializeAsAny[Generator] | None = None
    """Synthetic data in place of a file: its `name` and options."""
    inputs: Names | None = None
    """Default: every column that is not a target."""
    targets: Names = Field((), validation_alias=AliasChoices("targets", "target"))
    """What the model predicts."""
    variables: dict[str, Variable] = Field(default_factory=dict)
    """Fuzzy values that span several columns or use words."""
    rows: tuple[NonNegativeInt, NonNegativeInt] | None = None
    """[start, stop]: the rows to use, counted from 0 and without `stop`. Empty rows do not count."""
    recording: str | None = None
    """A column whose values tell independent time series apart."""
    missing: Literal["refuse", "drop"] = "refuse"
    """What to do about a row that lacks a value."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.file is not None and self.generator is not None:
            raise ValueError("give a file or a generator, not both")
        if self.rows and self.rows[0] >= self.rows[1]:
            raise ValueError(f"rows {list(self.rows)} select nothing: they are [start, stop]")
        return self

    def columns_of(self, names: tuple[str, ...]) -> list[str]:
        """The table's columns that hold the named inputs or targets."""
        return [column for name in names for column in self.variables.get(name, Variable()).columns(name)]


@dataclass(frozen=True)
class Source:
    """A table after `rows` and `missing` were applied, with the spec's defaults filled in."""

    spec: DataSpec
    table: Table
    inputs: tuple[str, ...]
    targets: tuple[str, ...]
    digest: str = ""
    """A hash of all the data, by which a run knows that it is out of date."""


def load_source(
    spec: DataSpec, folder: Path, class_targets: bool = False, frame: pd.DataFrame | None = None
) -> Source:
    """Read what a spec names, or else `frame`. Relative paths start from `folder`."""
    wanted = spec.columns_of((spec.inputs or ()) + spec.targets) + (
        [spec.recording] if spec.recording else []
    )
    if spec.file is not None:
        path = find_file(spec.file, folder)
        content = read_bytes(path)
        table = parse_table(content, str(path), wanted, spec)
    else:
        if spec.generator is not None:
            frame = spec.generator.generate()
        if frame is None:
            raise InputError("data needs a file or a generator")
        table = Table.from_frame(frame, f"the {spec.generator.name} data" if spec.generator else "the table")
        content = (
            repr(table.names).encode() + pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes()
        )
    inputs = _default_inputs(spec, table, wanted) if spec.inputs is None else spec.inputs
    _check_names(spec, table, inputs)
    if spec.rows:
        if spec.rows[0] >= len(table):
            raise InputError(f"rows {list(spec.rows)} lie past the end: {table.source} has {len(table)} rows")
        if spec.rows[1] > len(table):
            log.warning("Rows %s end early: %s has %d rows.", list(spec.rows), table.source, len(table))
        table = table.take(slice(*spec.rows))
    if spec.missing == "drop":
        table = _complete_rows(spec, table, inputs, class_targets)
    for target in spec.targets if class_targets else ():
        _note_alike_classes(table, target)
    return Source(spec, table, inputs, spec.targets, hashlib.sha256(content).hexdigest())


def find_file(name: str, folder: Path) -> Path:
    public = os.environ.get("FNETT_DATA")
    relative = Path(os.path.expanduser(file_name(name)))  # noqa: PTH111 (Path.expanduser can raise)
    places = [folder / relative] + ([Path(public) / relative] if public else [])
    for path in places:
        if os.path.exists(path):  # noqa: PTH110 (unlike Path.exists, this never raises)
            return path
    message = f"cannot find {name} in {folder.resolve()} or under FNETT_DATA ({public or 'not set'})."
    for line in (BUNDLED / "data" / "README.md").read_text(encoding="utf-8").splitlines():
        if line.startswith(f"| `{name}`"):
            *_, owners, where = line.strip("| ").split(" | ")
            message += f"\nIt is public data ({owners}). Get it from: {where}\nSee data/README.md."
    raise MissingDataError(message)


def _default_inputs(spec: DataSpec, table: Table, taken: list[str]) -> tuple[str, ...]:
    """Every named column that has no other role, as the variable that it belongs to."""
    variable_of = {fold_name(column): name for name in spec.variables for column in spec.columns_of((name,))}
    used = {table.position(column) for column in taken}
    free = [name for position, name in enumerate(table.names) if name and position not in used]
    return tuple(dict.fromkeys(variable_of.get(fold_name(name), name) for name in free))


def _check_names(spec: DataSpec, table: Table, inputs: tuple[str, ...]) -> None:
    names = inputs + spec.targets
    problems = []
    role_of: dict[int, int] = {}
    for role, name in enumerate(names):
        for column in spec.columns_of((name,)):
            try:
                if role_of.setdefault(table.position(column), role) != role:
                    problems.append(f"column {column!r} is used twice among data.inputs and data.targets")
            except InputError as problem:
                problems.append(str(problem))
    # A variable that nothing uses is harmless, unless it was meant for a name that differs only in case.
    problems += [
        f"data.variables has {name!r}, which is no input or target: {suggest(name, names)}"
        for name in spec.variables
        if name not in names and fold_name(name) in map(fold_name, names)
    ]
    if problems:
        raise InputError("\n".join(problems[:20]))


def _note_alike_classes(table: Table, target: str) -> None:
    """They may be one class typed in two ways, or two, as the genotypes Aa and AA are."""
    spelled: dict[str, str] = {}
    for name in pd.unique(table.texts(target)):
        if (first := spelled.setdefault(fold_name(name), name)) != name:
            log.warning("In %s, %r and %r count as two classes of %r.", table.source, first, name, target)
            return


def _complete_rows(spec: DataSpec, table: Table, inputs: tuple[str, ...], class_targets: bool) -> Table:
    incomplete = table.blank(spec.recording) if spec.recording else np.zeros(len(table), dtype=bool)
    for name in inputs + spec.targets:
        words = bool(spec.variables.get(name, Variable()).labels) or (class_targets and name in spec.targets)
        for column in spec.columns_of((name,)):
            incomplete = incomplete | table.blank(column, words)
    if incomplete.all():
        raise InputError(f"every row of {table.source} lacks a value")
    if incomplete.any():
        log.info(
            "Dropped %d of %d rows of %s, which lack a value.", incomplete.sum(), len(table), table.source
        )
    return table.take(~incomplete)
