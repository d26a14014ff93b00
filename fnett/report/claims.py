"""Claims as data: for each, its source, the runs that test it, its criterion and its controls."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from fnett.errors import InputError
from fnett.experiment.document import Document
from fnett.options import Options


class Measure(Options):
    """One number from the scored runs of a spec."""

    spec: str
    """A path under `experiments/`."""
    trainer: str
    """A label in the results, or that of a sweep."""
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
    at_equal: str | None = None
    """A column of errors. Each side is then a sweep's least figure at the error that both reach."""
    example: str | None = None
    """An example holds if all of its checks pass. By default each check is an example of its own."""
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


class Control(Options):
    """Runs that are spoilt on purpose. If the claim held for them too, its checks would prove nothing."""

    what: str
    change: dict[str, dict[str, str]] = Field(min_length=1)
    """For a trainer's label, other values of its options or of dotted keys of its spec."""


class Claim(Options):
    id: str
    kind: Literal["paper", "other", "goal"] = "paper"
    """A claim of one of the four papers, another author's figure, or a goal that fnett set itself."""
    source: str
    statement: str
    """What the source says, in our words."""
    data: Literal["published", "reconstructed", "synthetic"]
    testable: bool = True
    """False where the claim is a figure for data that nobody else has."""
    checks: tuple[Check, ...] = Field(min_length=1)
    needs: Literal["all", "most"] = "all"
    """How many of the examples must hold. `most` is more than half."""
    controls: tuple[Control, ...] = ()
    finding: str = ""
    """What a reader should know. Of a claim that does not hold, it says why."""

    @property
    def runs(self) -> list[tuple[str, str]]:
        """Each spec and trainer that its checks measure."""
        return list(dict.fromkeys((m.spec, m.trainer) for check in self.checks for m in check.measures))

    @model_validator(mode="after")
    def _controls_reach_its_runs(self) -> Self:
        measured = {trainer for _, trainer in self.runs}
        if unused := {label for control in self.controls for label in control.change} - measured:
            raise ValueError(f"a control changes {min(unused)!r}, which no check measures")
        return self


class ScoreTable(Options):
    """Trainers by experiments, each cell the median of a column of the results."""

    title: str
    specs: tuple[str, ...]
    trainers: tuple[str, ...] = ()
    """By default, all that the claims measure in these specs."""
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
