"""An experiment runner for four families of soft-computing models. See docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fnett.api import compare, run
    from fnett.errors import InputError
    from fnett.fuzzy import FuzzyArray
    from fnett.trained import TrainedModel, load

__version__ = "0.2.0"
__all__ = ["FuzzyArray", "InputError", "TrainedModel", "compare", "load", "run"]

# Each name is imported when it is first used, so that `fnett --help` waits for no pandas.
_HOMES = {
    "FuzzyArray": "fuzzy",
    "InputError": "errors",
    "TrainedModel": "trained",
    "compare": "api",
    "load": "trained",
    "run": "api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'fnett' has no attribute {name!r}")
        return getattr(importlib.import_module(f"fnett.{_HOMES[name]}"), name)
