from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("task", "target", "figure"),
    [("classify", "kind", "confusion-matrix"), ("regress", "y", "predicted-against-known")],
)
def test_a_report_has_the_figures_with_names_as_typed(fnett, task, target, figure):
    x = np.linspace(0, 1, 40)
    pd.DataFrame({"$x$": x, "y": np.abs(x - 0.5), "kind": np.where(x > 0.5, "01", "1")}).to_csv(
        "rows.csv", index=False
    )
    data = f"{{file: rows.csv, inputs: [$x$], targets: [{target}]}}"
    Path("spec.yaml").write_text(
        f"task: {task}\ndata: {data}\nsplit: {{folds: 2}}\ntrainers: [sugeno, sugeno-gd]\n"
    )
    fnett("train", "spec.yaml", "--out", "out", "--jobs", 1)
    fnett("report", "out", "--figures", "figures")
    drawn = {path.stem: path.read_text(encoding="utf-8") for path in Path("figures").iterdir()}
    for trainer in ("sugeno", "sugeno-gd"):
        assert "$x$" in drawn[f"spec-{trainer}-membership-functions"]
        assert f"spec-{trainer}-{figure}" in drawn
