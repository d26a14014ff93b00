"""What the networks and the linear model share: they work on scaled variables, and show their weights."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fnett.data.fuzzy_rows import FuzzyData, scaled, unscaled
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import cell_texts
from fnett.fuzzy.column import FuzzyColumn
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.interfaces.model import Exhibit, Names

_MOST_COUNTED_ROWS = 5000


def free_ends(columns: Sequence[FuzzyColumn], cuts: int, *, centred: bool = True) -> int:
    """In how many independent ways the variables' ends vary: 1 for a crisp one, 2 for an interval."""
    count = 0
    for column in columns:
        ends = column.take(slice(None, None, 1 + len(column) // _MOST_COUNTED_ROWS)).at(cuts).outline
        ends = ends - ends.mean(axis=0) if centred else ends - ends.min() + (np.ptp(ends) or 1)
        count += int(np.linalg.matrix_rank(ends, rtol=1e-6))
    return count


def linear_parameters(data: FuzzyData, cuts: int, more_sources: int = 0) -> int:
    """The free slopes and intercepts of a linear map to the targets' ends from those of the inputs."""
    sources, targets = free_ends(data.input_columns, cuts) + more_sources, data.target_columns
    return sources * free_ends(targets, cuts) + free_ends(targets, cuts, centred=False)


class WeightedMap(FuzzyMap):
    is_empirical = True

    free: int | None = None
    """How many numbers training could set, where that is fewer than the weights on all ends of all cuts."""

    def show(self, names: Names) -> Exhibit:
        variables = names.inputs, names.targets
        return Exhibit(self.describe(), self.export(*variables), self.weight_table(*variables))

    def predict(self, inputs: FuzzyArray) -> FuzzyArray:
        """(rows, inputs) to (rows, targets) in original units, at the model's own count of cuts."""
        outputs = self.propagate(scaled(inputs.resample(self.cuts), self.input_scaler))
        return unscaled(outputs, self.target_scaler)

    @abstractmethod
    def propagate(self, inputs: FuzzyArray) -> FuzzyArray:
        """`predict` in scaled units."""

    @abstractmethod
    def describe(self) -> list[str]:
        """A few lines on the model's form, which `fnett show` prints above the weights."""

    @abstractmethod
    def export(self, inputs: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        """The weights as `fnett show --format csv` writes them, given the variables' names."""

    def weight_table(self, inputs: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        """The weights as `fnett show` prints them: from `export`, one row a weight, as a cell."""
        cuts = self.export(inputs, targets)
        weights = cuts.groupby(["layer", "from", "to"], sort=False)
        ends = cuts.iloc[np.lexsort((cuts["alpha"], weights.ngroup()))]
        numbers = FuzzyArray(
            *(ends[end].to_numpy().reshape(weights.ngroups, -1) for end in ("lower", "upper"))
        )
        return weights.size().index.to_frame(index=False).assign(weight=cell_texts(numbers.resample(2), 4))
