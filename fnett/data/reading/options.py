"""What settles a doubt about a file: what the user says, and what a model remembers."""

from typing import Literal

from pydantic import Field

from fnett.data.reading.gaps import Limits
from fnett.data.reading.numerals import Mark
from fnett.options import Options, Stored


class ReadOptions(Options):
    """What settles a doubt about how a file was saved."""

    columns: tuple[str, ...] | None = Field(None, min_length=1)
    """Names for the columns of a file with no header."""
    encoding: str | None = None
    """The text encoding, such as cp1252 or gbk. Default: detected."""
    separator: Literal[",", ";", "|", "tab", "space"] | None = None
    """What lies between cells. Default: detected on the header line."""
    decimal: Mark | None = None
    """The decimal mark. The other mark then sets off thousands. Default: detected."""
    sheet: str | None = None
    """The sheet of an .xlsx file. Default: the one that has the columns."""
    missing_values: tuple[str, ...] | None = None
    """The cells that mean no value, beside empty ones. Default: ?, NA, their like, and a far-out -9999."""


class Remembered(Stored):
    """How a model's training table was read. It applies only where a new file leaves something open."""

    columns: tuple[str, ...] | None = None
    renamed: tuple[str, ...] = ()
    """The header that `columns` took the place of."""
    encoding: str | None = None
    """One that is not Unicode."""
    separator: str | None = None
    decimal: Mark | None = None
    thousands: bool = False
    sheet: str | None = None
    missing_values: tuple[str, ...] | None = None
    gap_words: dict[str, bool] = Field(default_factory=dict)
    """Whether NA and its like were gaps among categories, or names."""
    numbers: dict[str, Limits | None] = Field(default_factory=dict)
    """The columns of numbers, each with the limits beyond which a code such as -9999 means no value."""
