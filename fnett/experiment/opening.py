"""From what users give as MODEL to the model."""

from collections.abc import Sequence
from pathlib import Path

from fnett.experiment.model_file import SavedModel, read_model
from fnett.experiment.plugins import Plugin
from fnett.experiment.results import find_model


def open_model(path: Path, trainer: str | None = None, plugins: Sequence[Plugin] = ()) -> SavedModel:
    """A run's folder, an experiment's folder, a `model.npz` or a .fis file."""
    if path.suffix.lower() == ".fis" and not path.is_dir():
        from fnett.experiment.fis_model import read_fis_model

        return read_fis_model(path)
    return read_model(find_model(path, trainer), plugins)
