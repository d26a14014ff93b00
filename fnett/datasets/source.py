"""A spec's `data` section, and the table that it stands for."""

from dataclasses import dataclass
from typing import Literal

from fnett.datasets.generators.contract import Generator
from fnett.datasets.table import Table
from fnett.datasets.variables import Variable
from fnett.options import Options


class DataSpec(Options):
    file: str | None = None
    generator: Generator | None = None
    inputs: tuple[str, ...] | None = None
    targets: tuple[str, ...] = ()
    variables: dict[str, Variable] = {}  # noqa: RUF012
    rows: tuple[int, int] | None = None
    columns: tuple[str, ...] | None = None
    recording: str | None = None
    missing: Literal["refuse", "drop"] = "refuse"


@dataclass(frozen=True)
class Source:
    """A table after `rows` and `missing` were applied, with the spec's defaults filled in."""

    spec: DataSpec
    table: Table
    inputs: tuple[str, ...]
    targets: tuple[str, ...]
