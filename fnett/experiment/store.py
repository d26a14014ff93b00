"""Writing a folder of results. A crash leaves only whole files, and nothing that a user wrote is lost."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from fnett.errors import InputError, log
from fnett.experiment.results import (
    EARLIER,
    MANIFEST,
    RECORD,
    RESULTS_CSV,
    RESULTS_JSON,
    RUNS,
    Row,
    file_marks,
    read_json,
    read_record,
    sealed,
)
from fnett.files import UNFINISHED, cannot_write, patiently, set_aside, write_file
from fnett.writing import json_text, rows_csv

SET_ASIDE = "set-aside"
_LOCK, _OWNER = ".fnett-lock", ".fnett-spec"
_TABLE = (RESULTS_CSV, RESULTS_JSON, MANIFEST)  # first the one that a spreadsheet may hold open


def table_columns(rows: Sequence[Row]) -> list[str]:
    """Every key of the rows, with those that only programs read at the end."""
    return sorted(dict.fromkeys(name for row in rows for name in row), key=("dataset", "format").__contains__)


def _table_files(rows: Sequence[Row]) -> dict[str, bytes]:
    names = table_columns(rows)
    texts = rows_csv([{name: row.get(name) for name in names} for row in rows]), json_text(rows)
    return {name: text.encode(errors="replace") for name, text in zip(_TABLE, texts, strict=False)}


def finished_row(folder: Path, run: str) -> Row | None:
    """The row of a run that need not be done again: it is whole and did not fail."""
    with suppress(InputError):
        row: Row = read_record(folder / RUNS / run)["row"]
        if row["status"] != "failed":
            return row
    return None


def belongs_to_another(folder: Path, spec: Path | None) -> bool:
    """Whether another spec last trained into a folder, and is still there. None is a spec from Python."""
    try:
        owner = os.fsdecode((folder / _OWNER).read_bytes())
    except OSError:
        return False
    if not owner:
        return spec is not None
    path = folder.resolve() / owner
    return path.exists() and not (spec and path.samefile(spec))


def check_folder(folder: Path, sources: Sequence[Path]) -> None:
    """Refuse a folder in which the results would take the place of the user's files or of the `sources`."""
    present = [path for name in _TABLE if (path := folder / name).exists()]
    for path in present:
        if any(path.samefile(source) for source in sources):
            raise InputError(
                f"{path} is the spec's own data, and results would replace it: use another --out"
            )
    if present and not _holds_results(folder):
        raise InputError(
            f"{present[0]} was not written by fnett, and results would replace it: use another --out"
        )


def _holds_results(folder: Path) -> bool:
    with suppress(InputError, AttributeError):
        return bool(read_json(folder / MANIFEST).keys() >= {"format", "checksum", "runs"})
    return any(folder.glob(f"{RUNS}/*-seed*/{RECORD}"))


@dataclass(frozen=True)
class Store:
    folder: Path
    finished: Mapping[str, Row]
    """The rows of the planned runs that need not be done again."""

    @classmethod
    @contextmanager
    def opened(cls, folder: Path, manifest: Mapping[str, Any], spec: Path | None) -> Iterator["Store"]:
        """Take a folder for one experiment, waiting for any other command that is writing there."""
        lock = FileLock(folder / _LOCK)
        try:
            try:
                (folder / RUNS).mkdir(parents=True, exist_ok=True)
                try:
                    lock.acquire(blocking=False)
                except Timeout:
                    log.info("Waiting for another fnett that is training into %s.", folder)
                    lock.acquire()
                finished = _begin(folder, manifest)
                (folder / _OWNER).write_bytes(os.fsencode(_way_to(spec, folder)))
            except OSError as error:
                raise cannot_write(Path(error.filename or folder), error) from error
            yield cls(folder, finished)
        finally:
            lock.release()

    def save_run(self, record: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
        scratch, final = self.folder / UNFINISHED, self.folder / RUNS / record["row"]["run"]
        try:
            scratch.mkdir(exist_ok=True)
            for stale in scratch.iterdir():
                stale.unlink()
            for name, content in files.items():
                (scratch / name).write_bytes(content)
            text = json_text(sealed({**record, **file_marks(files)}))
            (scratch / RECORD).write_bytes(text.encode(errors="replace"))
            if final.exists():  # a run that failed, whose folder holds only what `_begin` left there
                patiently(lambda: shutil.rmtree(final))
            patiently(lambda: scratch.rename(final))
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            raise

    def save_table(self, rows: Sequence[Row]) -> None:
        try:
            for name, content in _table_files(rows).items() if rows else ():
                if not (self.folder / name).exists():  # `_begin` leaves only a table that is complete
                    write_file(self.folder / name, content)
        except OSError as error:
            kept = sum(row["status"] != "failed" for row in rows)
            raise OSError(
                f"cannot write the results in {self.folder}: {error.strerror}."
                f" {kept} runs are kept and {len(rows) - kept} failed. The same command continues from there."
            ) from error


def _way_to(spec: Path | None, folder: Path) -> str:
    """Relative, so that a project can move. On Windows no such way leads to another drive."""
    if spec is None:
        return ""
    spec, folder = spec.resolve(), folder.resolve()
    return os.path.relpath(spec, folder) if spec.drive == folder.drive else str(spec)


def _begin(folder: Path, manifest: Mapping[str, Any]) -> dict[str, Row]:
    """Make room for the runs that are not finished and for their table. Returns those that are."""
    records, doubtful = _survey(folder, manifest["runs"])
    finished = {run: row for run, row in records.items() if row["status"] != "failed"}
    text = json_text(sealed(manifest)).encode(errors="replace")
    if (folder / MANIFEST).exists() and (folder / MANIFEST).read_bytes() == text:
        _clear_table(folder, list(records.values()), keep=len(finished) == len(manifest["runs"]))
    else:
        _move_table_to_earlier(folder)
        write_file(folder / MANIFEST, text)
    for path, cause in doubtful.items():
        log.warning("%s. It is now %s, and is trained again.", cause, set_aside(path, folder / SET_ASIDE))
    return finished


def _survey(folder: Path, runs: Sequence[str]) -> tuple[dict[str, Row], dict[Path, str]]:
    """The rows of the runs that are whole, and the folders that must not be replaced, each with the cause."""
    rows, doubtful = {}, {}
    for path in filter(Path.exists, (folder / RUNS / run for run in runs)):
        try:
            row = rows[path.name] = read_record(path)["row"]
        except InputError as error:
            doubtful[path] = str(error)
            continue
        if row["status"] == "failed" and [file.name for file in path.iterdir()] != [RECORD]:
            doubtful[path] = f"{path} failed, and holds files that fnett did not write"
    return rows, doubtful


def _clear_table(folder: Path, rows: Sequence[Row], keep: bool) -> None:
    """While runs are missing there is no table, so that readers look at the runs themselves."""
    for name, content in _table_files(rows).items():
        if not (path := folder / name).exists():
            continue
        if path.read_bytes() != content:
            log.info(
                "%s differs from its runs, so it is kept as %s.", path, set_aside(path, folder / SET_ASIDE)
            )
        elif not keep:
            patiently(path.unlink)


def _move_table_to_earlier(folder: Path) -> None:
    """All of its files, or none."""
    if not (present := [name for name in _TABLE if (folder / name).exists()]):
        return
    earlier = next(path for number in count(1) if not (path := folder / EARLIER / str(number)).exists())
    earlier.mkdir(parents=True)
    try:
        for name in present:
            patiently(partial((folder / name).rename, earlier / name))
    except BaseException:
        for path in list(earlier.iterdir()):
            path.rename(folder / path.name)
        earlier.rmdir()
        raise
    log.info("The spec, the data or fnett has changed. The table so far is now in %s.", earlier)
