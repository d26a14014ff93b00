"""The table that a spec's `data` stands for, with its columns' roles and the rows that are used."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Ints
from fnett.data.bundled import BUNDLED
from fnett.data.copies import copy_groups
from fnett.data.reading.gaps import code_limits
from fnett.data.reading.options import Remembered
from fnett.data.reading.reader import frame_table, parse_table
from fnett.data.reading.text import file_name, read_bytes
from fnett.data.roles import Role, holds_fuzzy_cells, holds_text, roles_of
from fnett.data.spec import DataSpec
from fnett.data.splits import groups_of
from fnett.data.table import Table
from fnett.errors import InputError, log, suggest
from fnett.names import fold_name


class MissingDataError(InputError):
    """A spec's file is not there, as public data is not until users fetch it."""


@dataclass(frozen=True)
class Shape:
    """How a task sees its table."""

    ordered: bool = False
    """Rows are steps in time: splits keep them in order, and a row that lacks any value is left out."""
    class_targets: bool = False
    """Targets are names, not numbers."""
    fuzzy_cells: bool = False
    """A cell of text may be a fuzzy number, and `?` is one."""


@dataclass(frozen=True)
class Source:
    """A table after `rows` and `missing` were applied, with the spec's defaults filled in."""

    spec: DataSpec
    table: Table
    inputs: tuple[str, ...]
    targets: tuple[str, ...]
    rows: Ints
    """Each row's place in the whole table, counted from 0 as `data.rows` counts."""
    categories: tuple[str, ...] = ()
    """The inputs that are no numbers."""
    left_out: Mapping[str, Role] = field(default_factory=dict)
    """The columns that are no default inputs."""
    groups: Ints | None = None
    """From `split.groups`, or else the copies of measured rows."""
    digest: str = ""
    """A hash of all the data, by which a run knows that it is out of date."""

    def take(self, rows: Ints) -> Self:
        groups = groups_of(self.groups, rows)
        return replace(self, table=self.table.take(rows), rows=self.rows[rows], groups=groups)

    @property
    def reading(self) -> dict[str, Any]:
        """What a model remembers of how this table was read, as the fields of `Remembered`."""
        spec, table, notation = self.spec, self.table, self.table.notation
        numbers = {}
        for name in set(self.columns) - {*self.categories, *_labelled(spec)}:
            values = notation.read(table.parsed(name)).values
            if np.isfinite(values).any():
                numbers[name] = code_limits(values)
        gap_words = {
            text: is_gap
            for name in self.columns
            if name not in numbers and not table.is_numeric(name)
            for text, is_gap in table.gap_words(name).items()
        }
        remembered = Remembered(
            **table.reading,
            columns=spec.columns,
            decimal=None if notation.doubtful else notation.decimal,
            thousands=notation.thousands,
            missing_values=spec.missing_values,
            gap_words=gap_words,
            numbers=dict(sorted(numbers.items())),
        )
        return remembered.model_dump(mode="json", exclude_defaults=True)

    @property
    def columns(self) -> list[str]:
        return self.spec.columns_of(self.inputs + self.targets)

    @property
    def numbers(self) -> list[str]:
        """The columns of the inputs that are no categories."""
        return self.spec.columns_of(tuple(name for name in self.inputs if name not in self.categories))


def load_source(
    spec: DataSpec,
    folder: Path,
    shape: Shape,
    frame: pd.DataFrame | None = None,
    groups: str | None = None,
    like: Source | None = None,
) -> Source:
    """Read what a spec names, or else `frame`. Relative paths start from `folder`.

    A test file is read `like` the training file where it leaves something open.
    """
    others = [name for name in (spec.recording, spec.time_column, groups) if name]
    wanted = spec.columns_of((spec.inputs or ()) + spec.targets) + others
    words = [*spec.categories, *_labelled(spec), *(spec.targets if shape.class_targets else ())]
    table, content = _read(spec, folder, frame, wanted, words, like)
    _check_names(spec, table, others)
    rows = np.arange(len(table))
    if spec.rows:
        if spec.rows[0] >= len(table):
            raise InputError(f"rows {list(spec.rows)} lie past the end: {table.source} has {len(table)} rows")
        if spec.rows[1] > len(table):
            log.warning("Rows %s end early: %s has %d rows.", list(spec.rows), table.source, len(table))
        table, rows = table.take(slice(*spec.rows)), rows[slice(*spec.rows)]
    inputs, left_out = _inputs(spec, table, wanted, shape)
    source = Source(
        spec,
        table,
        inputs,
        spec.targets,
        rows,
        _categories(spec, table, inputs, shape),
        left_out,
        digest=hashlib.sha256(content).hexdigest(),
    )
    source = _usable_rows(source, shape)
    for target in spec.targets if shape.class_targets else ():
        _note_alike_classes(source.table, target)
    if groups is not None:
        return replace(source, groups=pd.factorize(source.table.texts(groups))[0])
    if shape.ordered or not inputs or spec.generator:
        return source
    return replace(source, groups=copy_groups(source.table, source.columns, source.numbers))


def _labelled(spec: DataSpec) -> list[str]:
    """The columns whose cells may be the labels of a fuzzy variable."""
    return spec.columns_of(tuple(name for name, variable in spec.variables.items() if variable.labels))


def _read(
    spec: DataSpec,
    folder: Path,
    frame: pd.DataFrame | None,
    wanted: list[str],
    words: list[str],
    like: Source | None,
) -> tuple[Table, bytes]:
    """The table, and bytes that change whenever it does."""
    if spec.file is not None:
        path = find_file(spec.file, folder)
        content = read_bytes(path)
        remembered = Remembered.model_validate(like.reading if like else {})
        return parse_table(content, str(path), wanted, spec, words, remembered), content
    if spec.generator is not None:
        frame = spec.generator.generate()
        table = Table.from_frame(frame, f"the {spec.generator.name} data", spec.missing_values)
    else:
        if frame is None:  # for a model that an expert writes
            frame = pd.DataFrame(columns=list(dict.fromkeys(wanted)), dtype=float)
        table = frame_table(frame, spec, words)
    hashes = pd.util.hash_pandas_object(frame, index=False).to_numpy() if frame.size else np.empty(0)
    return table, repr(table.names).encode() + hashes.tobytes()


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


def _check_names(spec: DataSpec, table: Table, others: Sequence[str]) -> None:
    names = (spec.inputs or ()) + spec.targets
    problems = []
    role_of: dict[int, int] = {}
    for role, name in enumerate((*names, *others, *spec.exclude, *spec.categories)):
        for column in spec.columns_of((name,)):
            try:
                position = table.position(column)
            except InputError as problem:
                problems.append(str(problem))
                continue
            if role < len(names) and role_of.setdefault(position, role) != role:
                problems.append(f"column {column!r} is used twice among data.inputs and data.targets")
    # A variable that nothing uses is harmless, unless it was meant for a name that differs only in case.
    problems += [
        f"data.variables has {name!r}, which is no input or target: {suggest(name, names)}"
        for name in spec.variables
        if name not in names and fold_name(name) in map(fold_name, names)
    ]
    if problems:
        raise InputError("\n".join(problems[:20]))


def _inputs(
    spec: DataSpec, table: Table, taken: list[str], shape: Shape
) -> tuple[tuple[str, ...], dict[str, Role]]:
    """The inputs, each as the variable that it belongs to, and the columns that are left out by default."""
    excluded = {table.position(column) for column in spec.columns_of(spec.exclude)}
    if spec.inputs is not None:
        kept = (n for n in spec.inputs if table.position(spec.columns_of((n,))[0]) not in excluded)
        return tuple(kept), {}
    variable_of = {fold_name(column): name for name in spec.variables for column in spec.columns_of((name,))}
    used = excluded | {table.position(column) for column in taken}
    free = [name for position, name in enumerate(table.names) if name and position not in used]
    declared = {*variable_of, *map(fold_name, spec.categories)}
    plain = [name for name in free if fold_name(name) not in declared and not _is_fuzzy(table, name, shape)]
    roles = {} if spec.generator else roles_of(table, plain, shape.ordered, alone=len(plain) == len(free))
    left_out = {name: role for name, role in roles.items() if not role.is_input}
    inputs = (variable_of.get(fold_name(name), name) for name in free if name not in left_out)
    return tuple(dict.fromkeys(inputs)), left_out


def _is_fuzzy(table: Table, name: str, shape: Shape) -> bool:
    return shape.fuzzy_cells and holds_fuzzy_cells(table, name)


def _categories(spec: DataSpec, table: Table, inputs: tuple[str, ...], shape: Shape) -> tuple[str, ...]:
    declared = set(map(fold_name, spec.categories))
    return tuple(
        name
        for name in inputs
        if name not in spec.variables
        and (fold_name(name) in declared or (holds_text(table, name) and not _is_fuzzy(table, name, shape)))
    )


def _note_alike_classes(table: Table, target: str) -> None:
    """They may be one class typed in two ways, or two, as the genotypes Aa and AA are."""
    spelled: dict[str, str] = {}
    for name in pd.unique(table.texts(target, gaps=True)):
        if (first := spelled.setdefault(fold_name(name), name)) != name:
            log.warning("In %s, %r and %r count as two classes of %r.", table.source, first, name, target)
            return


def _usable_rows(source: Source, shape: Shape) -> Source:
    """Without the rows that `missing` leaves out. Where it refuses them, the task names the first."""
    spec, table = source.spec, source.table
    if spec.missing == "refuse" or not len(table):
        return source
    needs_inputs = spec.missing == "drop" or shape.ordered
    needed = source.inputs * needs_inputs + source.targets
    lacking, what = np.zeros(len(table), dtype=bool), "value" if needs_inputs else "target"
    for name in (*needed, *filter(None, [spec.recording])):
        if (lacks := _lacks(source, name, shape)).all():
            raise InputError(f"every row of {table.source} lacks a {what}: {name!r} has no values")
        lacking |= lacks
    if lacking.all():
        raise InputError(f"every row of {table.source} lacks a {what}")
    if not lacking.any():
        return source
    log.info("Left out %d of %d rows of %s, which lack a %s.", lacking.sum(), len(table), table.source, what)
    return source.take(np.flatnonzero(~lacking))


def _lacks(source: Source, name: str, shape: Shape) -> Bools:
    spec, table = source.spec, source.table
    words = (
        name in (*source.categories, spec.recording)
        or (shape.class_targets and name in source.targets)
        or (name in spec.variables and bool(spec.variables[name].labels))
    )
    keep = ("?",) if shape.fuzzy_cells else ()
    return np.asarray(
        np.any([table.blank(column, words, keep) for column in spec.columns_of((name,))], axis=0)
    )
