"""Results and models of each released format still open, whole.

`python -m tests.test_stored_formats` adds the folder of a new format.
"""

import io
from pathlib import Path

import pandas as pd
import pytest

import fnett as api
from fnett.experiment import registry
from fnett.experiment.model_file import MODEL_FORMAT
from fnett.experiment.results import RESULTS_FORMAT
from fnett.writing import frame_csv
from tests import samples

STORED = Path(__file__).with_name("stored")
CURRENT = STORED / f"models-{MODEL_FORMAT}-results-{RESULTS_FORMAT}"


def outputs(folder, run):
    model = api.load(folder / "runs" / run)
    return {"predict": model.predict(folder / "rows.csv"), "show": model.show().export}


def assert_as_stored(frame, path):
    now, then = pd.read_csv(io.StringIO(frame_csv(frame))), pd.read_csv(path)
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-5, atol=1e-7, check_dtype=False)


@pytest.mark.parametrize("task", registry.TASKS)
def test_the_current_format_has_models_of_each_task(task):
    assert any(CURRENT.glob(f"{task}/runs/*/model.npz"))


@pytest.mark.parametrize(
    "folder", sorted(STORED.glob("*/*")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_stored_results_compare_report_and_predict_as_they_did(fnett, folder):
    assert_as_stored(api.compare(folder), folder / "expected" / "compare.csv")
    assert "Skipped" not in fnett("report", folder, "--out", "report.html").stderr
    for model in folder.glob("runs/*/model.npz"):
        for command, frame in outputs(folder, model.parent.name).items():
            assert_as_stored(frame, folder / "expected" / f"{model.parent.name}-{command}.csv")


def store_current_format():
    """One small run for each kind of model."""
    small = {"hidden": [2], "cuts": 3, "epochs": 10}
    trainers = {
        "fuzzy": [{"use": "fuzzy-lm", "propagation": way} | small for way in ("interval", "exact", "direct")]
        + [{"use": name} | small for name in ("bcrisp", "bafuzzy", "befuzzy", "vertex")]
        + [{"use": "agcrisp", "nodes": "polynomial"} | small, {"use": "fuzzy-linear", "cuts": 3}]
        + [{"use": name, "cuts": 3} for name in ("centre-range", "constant")]
        + [{"use": "fuzzy-lm", "label": "default", "cuts": 3}]
        + [
            {
                "use": "formula",
                "equations": {"y": "k * z + x / 9"},
                "constants": {"k": "tri(0.9, 1, 1.2)"},
                "cuts": 3,
            }
        ]
        + [
            {
                "use": "rule-base",
                "rules": ["IF z is low THEN y is low", "IF z is high THEN y is high"],
                "cuts": 3,
            }
        ],
        "classify": ["sugeno", {"use": "sugeno-gd", "sets": 2, "epochs": 5}, "lda", "rules", "constant"],
        "regress": [
            {"use": "sugeno", "rules": 3},
            {"use": "sugeno-gd", "sets": 2, "epochs": 5},
            {"use": "rules", "rules": 4},
            "linear",
        ],
        "cluster": ["psom", {"use": "som", "shape": [2, 3], "topology": "hexagonal"}],
        "decode": ["psom", {"use": "som", "epochs": 20}, "majority-logic"],
        "identify": [
            {"use": "narx", "lags": 2, "units": 2, "networks": 2},
            {"use": "esn", "units": 12},
            "arx",
            {"use": "state-space", "states": 2, "units": 2, "networks": 3},
        ]
        + [
            {"use": name, "lags": 2, "units": 2, "epochs": 5}
            for name in ("narx-classic", "narx-fixed-feedback")
        ],
    }
    for task in registry.TASKS:
        folder = CURRENT / task
        (folder / "expected").mkdir(parents=True)
        spec = samples.spec(task, name=task, trainers=trainers[task])
        if task == "fuzzy":
            spec["data"]["variables"] = {name: {"range": [-1, 5], "labels": ["low", "high"]} for name in "yz"}
        if task == "decode":
            spec["data"]["generator"]["messages"] = 20
        rows = samples.table(task)
        if task in ("classify", "regress"):  # a category and gaps, so that the encoder is stored too
            rows = rows.assign(
                side=rows.x.gt(0).map({True: "right", False: "left"}), z=rows.z.mask(rows.index % 9 == 0)
            )
        api.run(spec, data=None if task == "decode" else rows, out=folder, jobs=1)
        for own in folder.glob(".fnett-*"):
            own.unlink()
        rows.head(50 if task == "identify" else 10).to_csv(folder / "rows.csv", index=False)
        (folder / "expected" / "compare.csv").write_text(frame_csv(api.compare(folder)), encoding="utf-8")
        for model in folder.glob("runs/*/model.npz"):
            for command, frame in outputs(folder, model.parent.name).items():
                path = folder / "expected" / f"{model.parent.name}-{command}.csv"
                path.write_text(frame_csv(frame), encoding="utf-8")


if __name__ == "__main__":
    store_current_format()
