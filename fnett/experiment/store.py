"""Writing a folder of results, so that a crash at any moment leaves only whole files."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from fnett.errors import InputError, log
from fnett.experiment.results import (
    MANIFEST,
    RECORD,
    RESULTS_CSV,
    RESULTS_JSON,
    RUNS,
    Row,
    read_record,
    sealed,
)
from fnett.writing import json_text, rows_csv

EARLIER = "earlier"
_UNFINISHED = ".unfinished"


def write_file(path: Path, text: str) -> None:
    """Replace a file in one step."""
    scratch = path.with_name(f".{path.name}{_UNFINISHED}")
    try:
        scratch.write_bytes(text.encode(errors="replace"))
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def table_columns(rows: Sequence[Row]) -> list[str]:
    """Every key of the rows, with those that only programs read at the end."""
    return sorted(dict.fromkeys(name for row in rows for name in row), key=("dataset", "format").__contains__)


def finished_row(folder: Path, run: str) -> Row | None:
    """The row of a run that need not be done again: it is whole and did not fail."""
    with suppress(InputError):
        row: Row = read_record(folder / RUNS / run)["row"]
        if row["status"] != "failed":
            return row
    return None


@dataclass(frozen=True)
class Store:
    folder: Path

    @classmethod
    @contextmanager
    def opened(cls, folder: Path, manifest: Mapping[str, Any]) -> Iterator["Store"]:
        """Take a folder for one experiment, waiting for any other command that is writing there."""
        lock = FileLock(folder / ".lock")
        store = cls(folder)
        try:
            try:
                (folder / RUNS).mkdir(parents=True, exist_ok=True)
                try:
                    lock.acquire(blocking=False)
                except Timeout:
                    log.info("Waiting for another fnett that is training into %s.", folder)
                    lock.acquire()
                store._begin(json_text(sealed(manifest)))
            except OSError as error:
                raise InputError(f"cannot write to {folder}: {error.strerror}") from error
            yield store
        finally:
            lock.release()

    def _begin(self, manifest: str) -> None:
        paths = [self.folder / name for name in (RESULTS_JSON, RESULTS_CSV, MANIFEST)]
        present = [path for path in paths if path.exists()]
        if paths[-1] in present and paths[-1].read_bytes() == manifest.encode(errors="replace"):
            paths[0].unlink(missing_ok=True)  # so that readers look at the runs themselves
            return
        if present:
            earlier = next(path for n in count(1) if not (path := self.folder / EARLIER / str(n)).exists())
            earlier.mkdir(parents=True)
            for path in present:
                path.rename(earlier / path.name)
            log.info("The spec, the data or fnett has changed. The table so far is now in %s.", earlier)
        write_file(paths[-1], manifest)

    def save_run(self, record: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
        scratch, final = self.folder / _UNFINISHED, self.folder / RUNS / record["row"]["run"]
        sizes = {name: len(content) for name, content in files.items()}
        try:
            scratch.mkdir(exist_ok=True)
            for stale in scratch.iterdir():
                stale.unlink()
            for name, content in files.items():
                (scratch / name).write_bytes(content)
            (scratch / RECORD).write_bytes(json_text({**record, "files": sizes}).encode(errors="replace"))
            if final.exists():
                shutil.rmtree(final)
            scratch.rename(final)
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            raise

    def save_table(self, rows: Sequence[Row]) -> None:
        if not rows:
            return
        names = table_columns(rows)
        try:
            write_file(
                self.folder / RESULTS_CSV, rows_csv([{name: row.get(name) for name in names} for row in rows])
            )
            write_file(self.folder / RESULTS_JSON, json_text(rows))
        except OSError as error:
            kept = sum(row["status"] != "failed" for row in rows)
            raise OSError(
                f"cannot write the results in {self.folder}: {error.strerror}."
                f" {kept} runs are kept and {len(rows) - kept} failed. The same command continues from there."
            ) from error
