"""What plots are drawn from: stored results only."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from fnett.experiment.model_file import SavedModel, UnknownKindError, read_model
from fnett.experiment.results import MODEL, Experiment, Row, read_record, scored_rows
from fnett.writing import unguard


@dataclass(frozen=True)
class Subject:
    """One trainer's runs with the first seed, on one setting of the data."""

    experiment: Experiment
    label: str
    rows: list[Row]

    @property
    def part(self) -> str:
        """Whether `scored` holds "test" rows or "train" rows."""
        return str(self.experiment.manifest["datasets"][self.rows[0]["dataset"]]["part"])

    @property
    def part_in_words(self) -> str:
        return "test" if self.part == "test" else "training"

    @property
    def final(self) -> Row:
        return self.rows[-1]

    @cached_property
    def record(self) -> dict[str, Any]:
        """The final run's `result.json`."""
        return read_record(self.experiment.run_folder(self.final))

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(self.record["spec"]["data"].get("targets", ()))

    @cached_property
    def saved(self) -> SavedModel | None:
        """The final model and its task, unless the trainer is only scored or its plugin is not here."""
        return self.model_of(self.final)

    def model_of(self, row: Row) -> SavedModel | None:
        folder = self.experiment.run_folder(row)
        try:
            return read_model(folder / MODEL) if MODEL in read_record(folder)["files"] else None
        except UnknownKindError:
            return None

    def has(self, row: Row, name: str) -> bool:
        """Whether a run stored this CSV. Those of earlier releases have fewer."""
        return f"{name}.csv" in read_record(self.experiment.run_folder(row))["files"]

    def table(self, name: str, text: tuple[str, ...] = ()) -> pd.DataFrame:
        """A CSV of the final run, such as "history". The `text` columns are kept as typed."""
        return self.read(self.final, name, text)

    def scored(self, name: str, text: tuple[str, ...] = ()) -> list[pd.DataFrame]:
        """A CSV, such as "predictions", of each scored run: every fold, or the one run."""
        return [self.read(row, name, text) for row in scored_rows(self.rows)]

    def read(self, row: Row, name: str, text: tuple[str, ...] = ()) -> pd.DataFrame:
        folder = self.experiment.run_folder(row)
        read_record(folder)  # which refuses a file that was cut short
        path = folder / f"{name}.csv"
        names = [unguard(column) for column in pd.read_csv(path, nrows=0).columns]
        converters: Any = {column: unguard for column in text if column in names}
        return pd.read_csv(
            path, header=0, names=names, converters=converters, keep_default_na=False, na_values=[""]
        )
