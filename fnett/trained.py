"""A trained model, as the commands and Python programs use it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from fnett.arrays import Floats
from fnett.data.reading.reader import ReadOptions, read_for_model
from fnett.data.table import Table
from fnett.errors import InputError
from fnett.experiment.document import checked
from fnett.experiment.model_file import SavedModel
from fnett.experiment.opening import open_model
from fnett.experiment.plugins import Plugin
from fnett.interfaces.dynamic import Dynamic
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.interfaces.model import Exhibit
from fnett.tasks.contract import PredictOptions
from fnett.tasks.tabular import TabularTask

if TYPE_CHECKING:
    from scipy.signal import StateSpace

    from fnett.control.following import Following
    from fnett.control.plant import Plant
    from fnett.control.simulation import Row, Simulation
    from fnett.inversion import Inversion

Rows = pd.DataFrame | str | Path
"""A DataFrame, or the path of a table."""


def load(path: str | Path, trainer: str | None = None, plugins: Sequence[str | Path] = ()) -> "TrainedModel":
    """Open a run's folder, a `model.npz`, a .fis file, or an experiment's folder and one `trainer` of it."""
    return TrainedModel(open_model(Path(path), trainer, [Plugin.read(file) for file in plugins]))


@dataclass(frozen=True)
class TrainedModel:
    saved: SavedModel

    def __repr__(self) -> str:
        return f"<{self.saved.trainer} model of {', '.join(self.inputs)} -> {', '.join(self.targets)}>"

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.saved.task.inputs

    @property
    def targets(self) -> tuple[str, ...]:
        return self.saved.task.targets

    def predict(
        self,
        rows: Rows,
        *,
        cuts: bool = False,
        explain: bool = False,
        warmup: int | None = None,
        horizon: int | None = None,
        interval: float | None = None,
        one_recording: bool = False,
        **reading: Any,
    ) -> pd.DataFrame:
        """What `fnett predict` writes, with a DataFrame's own index. Columns are matched by name."""
        task = self.saved.task
        given = {"cuts": cuts, "explain": explain, "warmup": warmup, "horizon": horizon, "interval": interval}
        options = checked(PredictOptions, given | {"one_recording": one_recording})
        if foreign := options.model_dump(exclude_defaults=True).keys() - task.predict_options:
            raise InputError(
                f"--{min(foreign).replace('_', '-')} does not apply to a model of the {task.name} task"
            )
        predictions = task.predict(self.saved.model, self.table(rows, **reading), options)
        return predictions.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else predictions

    def invert(
        self,
        targets: Mapping[str, str | float],
        *,
        fixed: Mapping[str, str | float | None] | None = None,
        bounds: Mapping[str, tuple[float, float]] | None = None,
        near: Rows | Table | None = None,
        **search: Any,
    ) -> "Inversion":
        """What `fnett invert` finds. `search` takes `solutions`, `words`, `tolerance` and `seed`.

        An input of a classifier or a regressor that is `fixed` at None keeps its value in the case.
        """
        from fnett.inversion import invert
        from fnett.inversion.tabular import invert_row

        case = near if near is None or isinstance(near, Table) else self.table(near)
        task, model = self.saved.task, self.saved.model
        if isinstance(task, TabularTask):
            return invert_row(task, model, targets, fixed, bounds, case, **search)
        if not isinstance(model, FuzzyMap):
            advice = ": use --follow" * isinstance(model, Dynamic)
            raise InputError(f"a model of the {task.name} task cannot be inverted for a --target{advice}")
        cells = {name: cell for name, cell in (fixed or {}).items() if cell is not None}
        if bare := (fixed or {}).keys() - cells.keys():
            raise InputError(f"a fuzzy model needs the value to fix, as in --fix {min(bare)}=CELL")
        return invert(task, model, targets, cells, bounds, case, **search)

    def start(self, history: Rows | Mapping[str, Any] | Floats | None = None, **reading: Any) -> "Simulation":
        """A running simulation of an identify model, whose state these measured rows set.

        An array has a column for each input and then for each target.
        """
        if not (history is None or isinstance(history, pd.DataFrame | str | Path)):
            columns = None if isinstance(history, Mapping) else [*self.inputs, *self.targets]
            history = pd.DataFrame(history, columns=columns)
        return self._plant("start").start(None if history is None else self.table(history, **reading))

    def equilibrium(self, inputs: "Row | None" = None, outputs: "Row | None" = None) -> dict[str, float]:
        """The outputs at which an identify model rests under constant inputs. Arguments as in `linearize`."""
        return self._plant("equilibrium").equilibrium(inputs, outputs)

    def linearize(
        self, inputs: "Row | None" = None, outputs: "Row | None" = None, *, tolerance: float | None = None
    ) -> "StateSpace":
        """The discrete linear system for small changes around the equilibrium of these inputs.

        They default to their training means. Of several equilibria, one near `outputs` is taken. States are
        dropped while the step response stays within the share `tolerance`: by default 0.01, or none if the
        model is linear.
        """
        return self._plant("linearize").state_space(inputs, outputs, tolerance)

    def follow(
        self,
        rows: Rows,
        *,
        bounds: Mapping[str, tuple[float, float]] | None = None,
        tolerance: float = 0.01,
        **reading: Any,
    ) -> "Following":
        """What `fnett invert --follow` finds: the `table` with its inputs, and whether it `reached`."""
        return self._plant("--follow").follow(self.table(rows, **reading), bounds or {}, tolerance)

    def _plant(self, wanted: str) -> "Plant":
        from fnett.tasks.identify import IdentifyTask

        task, model = self.saved.task, self.saved.model
        if not (isinstance(task, IdentifyTask) and isinstance(model, Dynamic)):
            raise InputError(f"{wanted} needs a model of the identify task, not of {task.name}")
        return task.plant(model)

    def show(self) -> Exhibit:
        """The model in words (`lines`), and its weights, rules or units as a DataFrame (`export`)."""
        return self.saved.task.show(self.saved.model)

    def explain(self, rows: Rows, *, repeats: int = 10, seed: int = 0, **reading: Any) -> pd.DataFrame:
        """What `fnett explain` writes: each `input` with its `importance` on these rows, and its `spread`."""
        from fnett.importance import importances

        if repeats < 2:
            raise InputError("a spread needs at least 2 repeats")
        return importances(self.saved.task, self.saved.model, self.table(rows, **reading), repeats, seed)

    def export(self, form: str, *, name: str = "fnett", single: bool = False) -> str:
        """What `fnett export` writes, where `form` is "c" or "fis". The other arguments are for C."""
        from fnett.export import c_source

        if form == "c":
            return c_source(self.saved.task, self.saved.model, name, single)
        if single:
            raise InputError("--single goes with --format c")
        return self.saved.model.exported(form, self.saved.task.names)

    def table(self, rows: Rows, **reading: Any) -> Table:
        """Rows for this model. `reading` holds fields of `ReadOptions`, such as `encoding`."""
        return read_for_model(
            rows, self.saved.task.columns, checked(ReadOptions, reading), self.saved.reading
        )
