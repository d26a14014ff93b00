"""What a spec may say."""

from typing import Annotated, Any, Self

from pydantic import AliasChoices, BeforeValidator, Field, field_validator, model_validator

from fnett.data.spec import one_or_many
from fnett.options import Options

MOST_RUNS = 100_000
Sweep = dict[str, Annotated[list[Any], Field(min_length=1)]]


class SplitSpec(Options):
    """Which rows are scored. With none of `folds`, `test_fraction` and `test`, all rows train."""

    folds: int | None = Field(None, ge=2, le=MOST_RUNS)
    """Cross-validate: stratified for classes, blocks of time for a series. A final model takes all rows."""
    test_fraction: float | None = Field(None, gt=0, lt=1)
    """Hold out this share of the rows: the tail, for a series."""
    test: dict[str, Any] | None = Field(None, min_length=1)
    """The `data` keys that differ for the test set. Columns with other names are matched by position."""
    groups: str | None = None
    """A column, such as the patient. No group lies on both sides of a split, nor of a trainer's own folds."""
    warmup: int | None = Field(None, ge=0)
    """How many of the first test rows set a dynamic model's state and are not scored."""
    validation: float = Field(0.2, ge=0, lt=1)
    """The share of training rows on which a sweep's winner is chosen, by one more fit. 0 names no winner."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.folds, self.test_fraction, self.test)) > 1:
            raise ValueError("give only one of folds, test_fraction and test")
        return self


class TrainerEntry(Options):
    """The keys of an entry under `trainers`, beside the trainer's own options."""

    use: str
    """The trainer's name."""
    label: str | None = Field(None, min_length=1, max_length=200)
    """Its name in the results. Default: the trainer's name."""
    sweep: Sweep = Field(default_factory=dict)
    """Lists of values for options, or for keys such as `data.generator.users`. Every combination runs."""


class Spec(Options):
    """An experiment: data, a split, seeds and trainers."""

    name: str | None = Field(None, min_length=1, max_length=100)
    """Names the folder of results. Default: the spec file's stem."""
    task: str
    """fuzzy, classify, regress, cluster, decode or identify."""
    data: dict[str, Any]
    """Where the rows come from and what their columns mean."""
    split: dict[str, Any] = Field(default_factory=dict)
    """Which rows are scored."""
    seeds: Annotated[tuple[Annotated[int, Field(ge=0, lt=2**63)], ...], BeforeValidator(one_or_many)] = Field(
        (0,), min_length=1, validation_alias=AliasChoices("seeds", "seed")
    )
    """Each trainer runs once for each. A seed also shuffles the split."""
    rank_by: str | None = None
    """The score that ranks the trainers and picks a sweep's winner. Default: the task's first."""
    trainers: Annotated[list[Any] | None, BeforeValidator(one_or_many)] = Field(None, min_length=1)
    """Names, or entries with `use` and options. Default: the task's first trainer."""
    sweep: Sweep = Field(default_factory=dict)
    """A sweep that applies to every trainer."""

    @field_validator("name")
    @classmethod
    def _folder_name(cls, name: str | None) -> str | None:
        if name and (set(name) & set("/\\\0") or not name.strip(". ")):
            raise ValueError("should be a folder's name, without slashes")
        return name

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is given twice")
        return seeds
