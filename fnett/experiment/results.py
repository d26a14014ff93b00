"""Reading a folder of results. It needs only the standard library, which keeps `compare` quick."""

import json
import statistics
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fnett.errors import InputError, log, suggest

RESULTS_FORMAT = 1
FINAL = "all"
"""The fold of a model that was trained on all training rows."""
MANIFEST = "experiment.json"
RESULTS_JSON, RESULTS_CSV, RUNS, EARLIER = "results.json", "results.csv", "runs", "earlier"
RECORD, MODEL, HISTORY, PREDICTIONS = "result.json", "model.npz", "history.csv", "predictions.csv"

Row = dict[str, Any]
_CHECKSUM = "checksum"
_ROW_TYPES: dict[str, Any] = {
    "run": str,
    "trainer": str,
    "seed": int,
    "fold": int | str,
    "status": str,
    "dataset": str,
}
_FIGURES = ("train_", "test_", "validation_", "fit_seconds", "parameters")


@dataclass(frozen=True)
class Experiment:
    folder: Path
    manifest: dict[str, Any]
    rows: list[Row]

    @property
    def name(self) -> str:
        return str(self.manifest["name"])

    def run_folder(self, row: Row) -> Path:
        return _runs_folder(self.folder) / Path(row["run"]).name

    def sweep_winners(self, rows: Iterable[Row]) -> dict[str, str]:
        """For each sweep, the label with the best mean validation score. Test scores play no part."""
        score = self.manifest["scores"][0]
        values: dict[str, list[float | None]] = defaultdict(list)
        column = f"validation_{score['name']}"
        for row in rows:
            if column in row:
                values[row["trainer"]].append(row[column])
        sign = -1 if score["higher_is_better"] else 1
        means = {label: sign * statistics.fmean(v) for label, v in values.items() if None not in v}  # type: ignore[arg-type]
        winners: dict[str, str] = {}
        for label in sorted(means, key=means.__getitem__):
            winners.setdefault(self.manifest["trainers"][label]["sweep"], label)
        return winners

    def final_rows(self) -> dict[str, Row]:
        """For each label, the run of the first seed's final model."""
        rows: dict[str, Row] = {}
        for row in self.rows:
            if row["fold"] == FINAL:
                rows.setdefault(row["trainer"], row)
        return rows


def _runs_folder(folder: Path) -> Path:
    """An earlier table shares the runs of the present one."""
    if not (folder / RUNS).exists() and folder.resolve().parent.name == EARLIER:
        return folder.resolve().parent.parent / RUNS
    return folder / RUNS


def _checksum(content: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(content, sort_keys=True).encode())


def sealed(content: Mapping[str, Any]) -> dict[str, Any]:
    """A manifest or a record with a checksum, which spares readers from checking each of its parts."""
    return {**content, _CHECKSUM: _checksum(content)}


def file_marks(files: Mapping[str, bytes]) -> dict[str, dict[str, int]]:
    """What a record keeps of its run's files, to notice any change."""
    return {
        "files": {name: len(content) for name, content in files.items()},
        "crc32": {name: zlib.crc32(content) for name, content in files.items()},
    }


def scored_rows(rows: list[Row]) -> list[Row]:
    """Of one trainer's runs: the folds where there are any, and else the models of all training rows."""
    return [row for row in rows if row["fold"] != FINAL] or rows


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from error


def _read_versioned(path: Path) -> dict[str, Any]:
    content = read_json(path)
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        raise InputError(f"{path} was not written by fnett")
    if content["format"] > RESULTS_FORMAT:
        raise InputError(
            f"{path} has results format {content['format']}, from a newer fnett."
            f" This one reads up to format {RESULTS_FORMAT}: upgrade it"
        )
    return content


def read_record(folder: Path) -> dict[str, Any]:
    """A run's `result.json`, provided that the run is as it was written. Those of 0.1.0 have no checksums."""
    record = _read_versioned(folder / RECORD)
    try:
        if record.pop(_CHECKSUM, None) not in (None, _checksum(record)) or not _is_row(record["row"]):
            raise ValueError(f"{RECORD} has changed")
        for name, size in record["files"].items():
            path, crc = folder / Path(name).name, record.get("crc32", {}).get(name)
            if path.stat().st_size != size or (crc is not None and zlib.crc32(path.read_bytes()) != crc):
                raise ValueError(f"{name} has changed")
    except (OSError, KeyError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{folder} is damaged: {error}") from error
    return record


def read_experiment(folder: Path) -> Experiment:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} holds no fnett results" if folder.exists() else f"{folder} does not exist"
        )
    manifest = _read_versioned(folder / MANIFEST)
    if manifest.pop(_CHECKSUM, None) != _checksum(manifest):
        raise InputError(f"{folder / MANIFEST} is damaged: it has changed since it was written")
    rows = _table_rows(folder, manifest)
    if rows is None:
        rows = _rows_from_runs(folder, manifest["runs"])
    if not rows:
        raise InputError(f"{folder} holds no finished run")
    if missing := len(manifest["runs"]) - len(rows):
        log.warning(
            "%s lacks %d of its %d runs. Train again to finish them.", folder, missing, len(manifest["runs"])
        )
    return Experiment(folder, manifest, rows)


def _table_rows(folder: Path, manifest: dict[str, Any]) -> list[Row] | None:
    """The rows of `results.json`, which is absent while training goes on or after it was killed."""
    path = folder / RESULTS_JSON
    if not path.exists():
        return None
    try:
        rows: list[Row] = read_json(path)
        planned = set(manifest["runs"])
        if not all(_is_planned(row, planned, manifest) for row in rows):
            raise ValueError
    except (ValueError, TypeError, AttributeError):
        log.warning("%s is damaged, so the runs' own files are read.", path)
        return None
    return rows


def _is_row(row: Row) -> bool:
    figures = (value for key, value in row.items() if key.startswith(_FIGURES))
    return (
        all(isinstance(row.get(key), kind) for key, kind in _ROW_TYPES.items())
        and all(isinstance(value, int | float | None) for value in figures)
        and (row["status"] != "failed" or "error" in row)
    )


def _is_planned(row: Row, runs: set[str], manifest: dict[str, Any]) -> bool:
    return (
        _is_row(row)
        and row["run"] in runs
        and row["trainer"] in manifest["trainers"]
        and row["dataset"] in manifest["datasets"]
    )


def _rows_from_runs(folder: Path, runs: Sequence[str]) -> list[Row]:
    rows = []
    for run in runs:
        if (path := _runs_folder(folder) / Path(str(run)).name).exists():
            try:
                rows.append(read_record(path)["row"])
            except InputError as error:
                log.warning("Skipped: %s", error)
    return rows


def read_experiments(folders: Iterable[Path]) -> list[Experiment]:
    """The experiments in the folders, or directly under them. Any other is named and skipped."""
    experiments, problems = [], []
    for folder in {path.resolve(): path for top in folders for path in _experiment_folders(top)}.values():
        try:
            experiments.append(read_experiment(folder))
        except InputError as error:
            problems.append(str(error))
    if not experiments:
        raise InputError("\n".join(problems))
    for problem in problems:
        log.warning("Skipped: %s", problem)
    return experiments


def _experiment_folders(top: Path) -> list[Path]:
    if (top / MANIFEST).is_file() or not any(top.glob(f"*/{MANIFEST}")):
        return [top]
    return sorted(path for path in top.iterdir() if path.is_dir())


def find_model(path: Path, label: str | None = None) -> Path:
    """The model file that a run's folder, an experiment's folder or the file's own path stands for."""
    if not path.is_dir():
        return path
    if (path / MODEL).exists():
        return path / MODEL
    if (path / RECORD).exists():
        return _model_of(path, read_record(path)["row"])
    experiment = read_experiment(path)
    finals = experiment.final_rows()
    labels = list(experiment.manifest["trainers"])
    winners = experiment.sweep_winners(experiment.rows)
    entries = {trainer["sweep"] or name for name, trainer in experiment.manifest["trainers"].items()}
    if label is None and len(entries) == 1:
        label = entries.pop()
    if label not in labels and label in winners:
        log.info("Using %s, the sweep's winner on validation rows.", winners[label])
        label = winners[label]
    if label not in labels:
        cause = "has several trainers" if label is None else f"has no single trainer {label!r}"
        raise InputError(
            f"{path} {cause}: name one with --trainer; {suggest(label or '', [*winners, *labels])}"
        )
    if label not in finals:
        raise InputError(f"{path} has no final model of {label} yet: train again to finish it")
    if len(experiment.manifest["datasets"]) > 1:
        log.info("The experiment sweeps its data. Using the first setting: %s.", finals[label]["run"])
    return _model_of(experiment.run_folder(finals[label]), finals[label])


def _model_of(folder: Path, row: Row) -> Path:
    if row["status"] == "failed":
        raise InputError(f"{folder} has no model, as the run failed: {row.get('error')}")
    if not (folder / MODEL).exists() and MODEL not in read_record(folder)["files"]:
        raise InputError(f"{folder} has no model: {row['trainer']} is a reference that is only scored")
    return folder / MODEL
