import numpy as np
import pandas as pd
import pytest

from fnett import c99
from fnett.data.encoder import Cells, Encoder
from fnett.data.scaling import Scaler
from fnett.data.table import Table
from fnett.export import c_source
from fnett.interfaces.dynamic import Dynamic
from fnett.tasks.identify import IdentifyTask
from tests.c_export import assert_c_matches, compiled

CORE = """
static void core_start(double *s, const double *history, int rows)
{
    if (rows) s[0] = history[rows * (INPUTS + 1) - 1];
}

static void core_step(double *s, const double *u, double *y)
{
    s[0] /= 2;
    for (int i = 0; i < INPUTS; i++) s[0] += (i + 1) * u[i];
    y[0] = s[0];
}
"""


class Lag(Dynamic):
    """y(k) = y(k - 1) / 2 + u1(k) + 2 u2(k) + ..."""

    @property
    def memory(self):
        return 2

    @property
    def c_state(self):
        return 1

    def run(self, scaled, origins):
        found = scaled.outputs.copy()
        for row in range(origins[-1], len(found)):
            found[row] = found[row - 1] / 2 + scaled.values[row, : self.inputs] @ np.arange(
                1, self.inputs + 1
            )
        return found

    def describe(self, names):
        raise NotImplementedError

    def c_core(self, names):
        return c99.sizes(INPUTS=self.inputs) + CORE


def subject(inputs):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"u": rng.normal(5, 2, 30), "gear": rng.choice(list("abc"), 30), "same": 7.0})
    rows["y"] = rng.normal(-3, 4, 30)
    cells = Cells.read(Table.from_frame(rows), inputs, ["gear"])
    task = IdentifyTask(inputs=inputs, targets=("y",), encoder=Encoder.fitted(inputs, cells))
    features = task.encoder.apply(cells)
    return task, Lag(scaler=Scaler.standard(np.c_[features, rows["y"]]), inputs=features.shape[1]), rows


@pytest.mark.parametrize("inputs", [("u", "gear", "same"), ()])
def test_scaling_and_categories_are_those_of_predict(inputs):
    task, model, rows = subject(inputs)
    assert_c_matches(task, model, rows.assign(same=8.0))


def test_a_long_history_counts_from_its_end_and_none_starts_from_rest():
    task, model, rows = subject(("u",))
    library, history = compiled(c_source(task, model)), rows[["u", "y"]].to_numpy().copy(order="C")
    state = np.ones(1)
    library.fnett_start(state.ctypes, history.ctypes, len(history))
    assert state[0] == pytest.approx(model.scaler.apply(history)[-1, 1])
    library.fnett_start(state.ctypes, None, 0)
    assert state[0] == 0
