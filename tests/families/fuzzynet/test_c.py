import numpy as np
import pandas as pd
import pytest

from fnett.families.fuzzynet.bafuzzy import BaFuzzy
from fnett.families.fuzzynet.baselines import CentreRange
from fnett.families.fuzzynet.fuzzy_lm import FuzzyLM
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import cell_texts
from tests.c_export import assert_c_matches
from tests.families.fuzzynet.test_widening import table_of_words
from tests.fuzzy_cases import load
from tests.network_cases import fit


def table(rows, width, seed):
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(size=(2, rows))
    site = rng.choice(["north", "south"], rows)
    y = np.sin(5 * a) + a * b + (site == "north") + rng.normal(0, 0.05, rows)

    def cells(centres, width):
        return cell_texts(
            FuzzyArray.from_outline(centres[:, None] + width * np.sort(rng.normal(size=(rows, 4))))
        )

    columns = {"a": cells(a, width), "b": cells(b, width / 2), "site": site, "same": 3.0}
    return pd.DataFrame(columns | {"y": cells(y, 0.1), "z": cells(a - b, 0.1)})


NET = {"hidden": (4,), "output": "linear", "epochs": 15, "cuts": 3}


@pytest.mark.parametrize(
    "trainer",
    [
        FuzzyLM(cuts=3, propagation="direct", epochs=15),
        FuzzyLM(propagation="direct", hidden=()),
        FuzzyLM(propagation="interval", weights="crisp", **NET),
        FuzzyLM(propagation="exact", weights="crisp", **NET),
        FuzzyLM(weights="fuzzy", **NET),
        BaFuzzy(hidden=(3, 2), output="sigmoid", epochs=30),
        CentreRange(),
    ],
    ids=["committee", "linear", "interval", "exact", "fuzzy", "bafuzzy", "centre-range"],
)
def test_c_matches_on_narrow_wide_and_unknown_inputs(trainer):
    task, rows = load(table(60, 0.02, 0), targets=["y", "z"], variables={"z": {"range": [-0.5, 0.5]}})
    new = pd.concat([table(5, 0.01, 1), table(8, 0.3, 2).assign(same=9.0)], ignore_index=True)
    new.loc[0, "a"], new.loc[1, "site"] = "", "east"
    assert_c_matches(task, fit(trainer, rows).model, new)


@pytest.mark.parametrize("way", ["direct", "auto"])
def test_c_matches_on_a_table_of_words(way):
    frame, variables = table_of_words()
    task, rows = load(frame, targets=["y"], variables=variables)
    model = fit(FuzzyLM(cuts=2, propagation=way, output="linear", weights="crisp"), rows).model
    more = pd.DataFrame({"a": ["?", "2.2", "at least fair"], "b": ["low", "[1, 2]", "?"]})
    assert model.rules is not None
    assert_c_matches(task, model, pd.concat([frame, more], ignore_index=True))
