"""Users' own trainers and models: from a file that the command names, or from an installed package.

Only the person who runs fnett chooses them. A spec or a model file cannot.
"""

import functools
import hashlib
import importlib.abc
import importlib.util
import inspect
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from fnett.data.reading.text import read_bytes
from fnett.errors import InputError, log
from fnett.interfaces.model import Model
from fnett.interfaces.trainer import Catalogue, Trainer

ENTRY_POINT = "fnett.trainers"


def source_hash(sources: list[bytes]) -> str:
    """Of code, whatever its line ends."""
    return hashlib.sha256(b"\0".join(source.replace(b"\r\n", b"\n") for source in sources)).hexdigest()[:12]


@dataclass(frozen=True)
class Plugin:
    """A file of Python. It travels with each run, so that a worker needs no copy of it."""

    path: str
    source: bytes

    @classmethod
    def read(cls, path: str | Path) -> "Plugin":
        return cls(str(path), read_bytes(Path(path)))

    def __reduce__(self) -> tuple[Any, ...]:
        """Arriving in a worker imports it, before the trainer that is sent after it is looked up."""
        return _arrived, (self.path, self.source)

    @property
    def catalogue(self) -> Catalogue:
        found = _defined_in(_imported(self.path, self.source))
        if not found.trainers:
            raise InputError(
                f"{self.path} defines no trainer: a subclass of fnett.plugin.Trainer with a name"
            )
        return found


def _arrived(path: str, source: bytes) -> Plugin:
    _imported(path, source)
    return Plugin(path, source)


class _Loader(importlib.abc.SourceLoader):
    def __init__(self, path: str, source: bytes) -> None:
        self._path, self._source = path, source

    def get_filename(self, fullname: str) -> str:
        return self._path

    def get_data(self, path: str) -> bytes:
        return self._source


def _imported(path: str, source: bytes) -> ModuleType:
    name = f"fnett_plugin_{source_hash([source])}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_loader(name, loader := _Loader(path, source))
        assert spec is not None
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            loader.exec_module(module)
        except Exception as error:
            del sys.modules[name]
            lines = [
                frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path
            ]
            line = lines[-1] if lines else getattr(error, "lineno", 1)
            raise InputError(f"{path}, line {line}: {type(error).__name__}: {error}") from error
    return sys.modules[name]


def _defined_in(module: ModuleType) -> Catalogue:
    def concrete(base: Any, key: str) -> tuple[Any, ...]:
        return tuple(
            found
            for found in vars(module).values()
            if isinstance(found, type)
            and issubclass(found, base)
            and not found.__module__.startswith("fnett.")
            and not inspect.isabstract(found)
            and getattr(found, key, None)
        )

    return Catalogue(concrete(Trainer, "name"), concrete(Model, "kind"))


@functools.cache
def installed() -> Catalogue:
    """What packages offer. An entry point names a trainer, or a module of them."""
    from importlib.metadata import entry_points

    trainers: list[type[Trainer[Any]]] = []
    models: list[type[Model]] = []
    for point in entry_points(group=ENTRY_POINT):
        try:
            named = point.load()
        except Exception as error:  # one broken package should not stop the others
            log.warning("Skipped the trainers of %s: %s: %s", point.value, type(error).__name__, error)
            continue
        is_module = isinstance(named, ModuleType)
        found = _defined_in(named if is_module else sys.modules[named.__module__])
        trainers += found.trainers if is_module else [named]
        models += found.models
    return Catalogue(tuple(trainers), tuple(models))


@functools.cache
def code_of(trainer: type[Trainer[Any]]) -> str | None:
    """What identifies the code of a trainer that is not fnett's own. It counts in a run's identity."""
    top = trainer.__module__.partition(".")[0]
    if top == "fnett":
        package = trainer.name.partition(".")[0]
        return f"{package} {sys.modules[package].__version__}" if "." in trainer.name else None
    if top.startswith("fnett_plugin_"):
        return top.removeprefix("fnett_plugin_")
    module = sys.modules[top]
    files = [path for folder in getattr(module, "__path__", ()) for path in Path(folder).rglob("*.py")]
    return source_hash([path.read_bytes() for path in sorted(files) or [Path(str(module.__file__))]])
