"""A spec's `data` section."""

from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BeforeValidator, Field, NonNegativeInt, SerializeAsAny, model_validator

from fnett.data.generators.contract import Generator
from fnett.data.reading.reader import ReadOptions
from fnett.data.variables import Variable


def one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


Names = Annotated[tuple[str, ...], BeforeValidator(one_or_many)]


class DataSpec(ReadOptions):
    """Where the rows come from and what their columns mean."""

    file: str | None = None
    """A table beside the spec, or else under the folder that FNETT_DATA names."""
    generator: SerializeAsAny[Generator] | None = None
    """Synthetic data in place of a file: its `name` and options."""
    inputs: Names | None = None
    """Default: the columns that have no other role, less counters, identifiers and clocks."""
    targets: Names = Field((), validation_alias=AliasChoices("targets", "target"))
    """What the model predicts."""
    exclude: Names = ()
    """Columns that are no inputs."""
    categories: Names = ()
    """Columns of numbers that are codes. Text and True/False are categories without being named here."""
    variables: dict[str, Variable] = Field(default_factory=dict)
    """Fuzzy values that span several columns or use words."""
    rows: tuple[NonNegativeInt, NonNegativeInt] | None = None
    """[start, stop]: the rows to use, counted from 0 and without `stop`. Empty rows do not count."""
    recording: str | None = None
    """A column whose values tell independent time series apart."""
    time: str | None = None
    """For a series, the column of numbers or time stamps that tells the time. Default: found. `none` takes
    the rows as they stand."""
    sample_time: float | None = Field(None, gt=0)
    """For a series, the seconds from one row to the next. Default: from the column of time."""
    missing: Literal["fill", "drop", "refuse"] = "fill"
    """`fill` fills gaps in inputs and leaves out rows with no target. `drop` leaves out all with a gap."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.file is not None and self.generator is not None:
            raise ValueError("give a file or a generator, not both")
        if self.rows and self.rows[0] >= self.rows[1]:
            raise ValueError(f"rows {list(self.rows)} select nothing: they are [start, stop]")
        return self

    @property
    def time_column(self) -> str | None:
        return None if self.time == "none" else self.time

    def columns_of(self, names: tuple[str, ...]) -> list[str]:
        """The table's columns that hold the named inputs or targets."""
        return [column for name in names for column in self.variables.get(name, Variable()).columns(name)]
