"""`model.npz`: numeric arrays and one JSON header. Nothing in it is pickled."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import fnett
from fnett.errors import InputError
from fnett.experiment import registry
from fnett.models.contract import Model
from fnett.tasks.contract import Task

MODEL_FORMAT = 1
MOST_MODEL_BYTES = 2**30
_KIND = "fnett model"
_ARRAY = "$array"


@dataclass(frozen=True)
class SavedModel:
    task: Task[Any, Any]
    trainer: str
    model: Model
    columns: tuple[str, ...] | None = None
    """The column names of a training file that had no header, for new files that have none either."""


def model_bytes(saved: SavedModel) -> bytes:
    arrays: dict[str, Any] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"a model cannot hold {type(value).__name__}")
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {_ARRAY: name}

    header = {
        "kind": _KIND,
        "format": MODEL_FORMAT,
        "fnett": fnett.__version__,
        "task": saved.task.name,
        "trainer": saved.trainer,
        "columns": saved.columns,
        "layout": saved.task.model_dump(),
        "model": saved.model.model_dump(),
    }
    text = json.dumps(header, default=set_aside)
    stream = io.BytesIO()
    np.savez(stream, header=np.frombuffer(text.encode(), dtype=np.uint8), **arrays)
    return stream.getvalue()


def read_model(path: Path) -> SavedModel:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_archive(archive, path)
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:  # zipfile, numpy, json and pydantic each have their own
        with path.open("rb") as file:
            begins_well = file.read(2) in (b"PK", b"")
        cause = "is damaged: train it again" if begins_well else "is not a fnett model"
        raise InputError(
            f"{path} {cause} ({(str(error) or type(error).__name__).splitlines()[0]})"
        ) from error


def _read_archive(archive: zipfile.ZipFile, path: Path) -> SavedModel:
    if sum(part.file_size for part in archive.infolist()) > MOST_MODEL_BYTES:
        raise InputError(
            f"{path} unpacks to more than the limit of {MOST_MODEL_BYTES // 2**30} GB for a model"
        )

    def array(name: str) -> Any:
        # Reading the whole member makes zipfile verify its checksum.
        return np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

    header = json.loads(array("header").tobytes()) if "header.npy" in archive.namelist() else None
    if not isinstance(header, dict) or header.get("kind") != _KIND:
        raise InputError(f"{path} is not a fnett model")
    if header["format"] > MODEL_FORMAT:
        raise InputError(
            f"{path} has model format {header['format']}, from a newer fnett ({header.get('fnett')})."
            f" This one reads up to format {MODEL_FORMAT}: upgrade it"
        )
    entry = registry.entry(header["task"])
    model_type = {trainer.name: trainer.model_type for trainer in entry.trainers}[header["trainer"]]
    assert model_type is not None
    return SavedModel(
        entry.task.model_validate(_with_arrays(header["layout"], array)),
        header["trainer"],
        model_type.model_validate(_with_arrays(header["model"], array)),
        tuple(header["columns"]) if header["columns"] else None,
    )


def _with_arrays(value: Any, array: Callable[[str], Any]) -> Any:
    if isinstance(value, Mapping):
        if value.keys() == {_ARRAY}:
            return array(value[_ARRAY])
        return {key: _with_arrays(part, array) for key, part in value.items()}
    return [_with_arrays(part, array) for part in value] if isinstance(value, list) else value
