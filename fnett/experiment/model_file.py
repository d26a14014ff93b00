"""`model.npz`: numeric arrays and one JSON header. Nothing in it is pickled."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import fnett
from fnett.errors import InputError
from fnett.experiment import registry
from fnett.experiment.migrations import MIGRATIONS
from fnett.experiment.plugins import Plugin
from fnett.interfaces.model import Model
from fnett.tasks.contract import Task

MODEL_FORMAT = 2
MOST_MODEL_BYTES = 2**30
_KIND = "fnett model"
_ARRAY = "$array"


class UnknownKindError(InputError):
    """The model is whole, but the code that opens it is not here."""


@dataclass(frozen=True)
class SavedModel:
    task: Task[Any, Any]
    trainer: str
    """For people to read. The model's `kind` is what opens it."""
    model: Model
    reading: Mapping[str, Any] = field(default_factory=dict)
    """The fields of `ReadOptions` with which the training file was read."""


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
        "reading": dict(saved.reading),
        "layout": saved.task.model_dump(),
        "model": {
            "kind": saved.model.kind,
            "version": saved.model.version,
            "fields": saved.model.model_dump(),
        },
    }
    text = json.dumps(header, default=set_aside)
    stream = io.BytesIO()
    np.savez(stream, header=np.frombuffer(text.encode(), dtype=np.uint8), **arrays)
    return stream.getvalue()


def read_model(path: Path, plugins: Sequence[Plugin] = ()) -> SavedModel:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_archive(archive, path, plugins)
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


def _read_archive(archive: zipfile.ZipFile, path: Path, plugins: Sequence[Plugin]) -> SavedModel:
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
    header = _with_arrays(header, array)
    while header["format"] < MODEL_FORMAT:
        header = MIGRATIONS[header["format"]](header)
    model = _model(header, path, plugins)
    task = registry.task_type(header["task"]).model_validate(header["layout"])
    return SavedModel(task, header["trainer"], model, header["reading"])


def _model(header: Mapping[str, Any], path: Path, plugins: Sequence[Plugin]) -> Model:
    kind, version, fields = (header["model"][key] for key in ("kind", "version", "fields"))
    model_type = registry.model_type(header["task"], kind, plugins)
    if model_type is None:
        raise UnknownKindError(
            f"{path} holds a model of the kind {kind!r}, from the trainer {header['trainer']}:"
            " name that trainer's file with --plugin, install its package, or upgrade fnett"
        )
    if version > model_type.version:
        raise InputError(
            f"{path} has version {version} of a {kind} model, from a newer fnett ({header.get('fnett')})."
            f" This one reads up to version {model_type.version}: upgrade it"
        )
    for earlier in range(version, model_type.version):
        fields = model_type.upgraded(fields, earlier)
    return model_type.model_validate(fields)


def _with_arrays(value: Any, array: Callable[[str], Any]) -> Any:
    if isinstance(value, Mapping):
        if value.keys() == {_ARRAY}:
            return array(value[_ARRAY])
        return {key: _with_arrays(part, array) for key, part in value.items()}
    return [_with_arrays(part, array) for part in value] if isinstance(value, list) else value
