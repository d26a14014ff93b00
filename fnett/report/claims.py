"""The papers' claims as data: for each, its source, the runs that test it and its criterion."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from fnett.errors import InputError
from fnett.experiment.document import Document
from fnett.options import Options


class Measure(Options):
    """One number from the scored runs of a spec."""

    spec: str
    """A path under `experiments/`."""
    trainer: str
    """A label in the results."""
    column: str
    """A column of the results or, with `predict`, of what `fnett predict` writes."""
    where: dict[str, str] = Field(default_factory=dict)
    """Swept keys and the values that pick runs, as in {data.generator.users: 209}."""
    predict: str | None = None
    """A table under `experiments/` that each run's model predicts."""
    equals: float | None = None
    """Count each value as 1 if it equals this and else as 0, so that the mean is a share."""
    summary: Literal["median", "mean", "min", "max"] = "median"


class Check(Options):
    """A figure and its bounds. One without bounds, such as a time, is only shown."""

    what: str
    of: Measure
    over: dict[str, Any] | None = None
    """Makes the figure a ratio: the keys of `of` that differ for its denominator."""
    at_least: float | None = None
    at_most: float | None = None
    tolerance: float = Field(1.5, ge=1)
    """The factor by which the figure may differ from the recorded one, as processors round differently."""
    slack: float = Field(0.0, ge=0)
    """A difference that is allowed whatever the factor, for figures near zero."""

    @property
    def judged(self) -> bool:
        return self.at_least is not None or self.at_most is not None

    @property
    def measures(self) -> list[Measure]:
        return [self.of] + ([Measure.model_validate(self.of.model_dump() | self.over)] if self.over else [])


class Claim(Options):
    id: str
    source: str
    statement: str
    """What the source says, in our words."""
    data: Literal["published", "reconstructed", "synthetic"]
    checks: tuple[Check, ...] = Field(min_length=1)
    needs: Literal["all", "most"] = "all"
    """How many of the checks must pass."""
    finding: str = ""
    """What a reader should know. Of a claim that does not hold, it says why."""


class ScoreTable(Options):
    """Trainers by experiments, each cell the median of a column of the results."""

    title: str
    specs: tuple[str, ...]
    column: str
    note: str = ""


class ClaimFile(Options):
    claims: tuple[Claim, ...]
    tables: tuple[ScoreTable, ...] = ()
    set: dict[str, dict[str, str]] = Field(default_factory=dict)
    """For a spec, settings as `--set` takes them, such as more seeds than the spec has."""


def read_claims(folder: Path) -> ClaimFile:
    """Every claim file in a folder, as one."""
    files = [Document.read(path).as_model(ClaimFile) for path in sorted(folder.glob("*.yaml"))]
    if not files:
        raise InputError(f"{folder} holds no claims")
    return ClaimFile(
        claims=tuple(claim for file in files for claim in file.claims),
        tables=tuple(table for file in files for table in file.tables),
        set={spec: settings for file in files for spec, settings in file.set.items()},
    )
