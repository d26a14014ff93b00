from pathlib import Path
from types import SimpleNamespace

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_curve

import fnett as api
from fnett.experiment.results import read_experiment
from fnett.report.figures import _subjects
from fnett.report.plots import classify, regress
from fnett.report.plots.learning import learning_curves


def trained(folder, task, trainer, target):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.uniform(0, 1, (120, 3)), columns=["noise", "$a^", "b"])
    rows["kind"] = rng.choice(["p", "q", "r"], 120)
    rows["y"] = target(4 * rows["$a^"] - 2 * rows["b"] + (rows["kind"] == "q"))
    spec = {"task": task, "data": {"target": "y"}, "split": {"folds": 2}, "trainers": [trainer]}
    api.run(spec, data=rows, out=folder, jobs=1)
    return _subjects(read_experiment(Path(folder)))[0]


def test_the_figures_of_a_known_plane(tmp_path):
    subject = trained(tmp_path / "out", "regress", "linear", lambda value: value)
    axes = {plot.name: plot.figure.axes for plot in regress.plots(subject)}
    assert list(axes) == [
        "predicted against known",
        "residuals",
        "importances",
        "effects",
        "response surface",
    ]
    assert [label.get_text() for label in axes["importances"][0].get_yticklabels()] == [
        r"\$a^",
        "b",
        "kind",
        "noise",
    ]
    a, b, kind = (panel.lines[0].get_data() for panel in axes["effects"][:3])
    assert [np.polyfit(*line, 1)[0] for line in (a, b)] == pytest.approx([4, -2])
    assert np.diff(kind[1]) == pytest.approx([1, -1])
    assert np.abs(axes["residuals"][0].collections[0].get_offsets()[:, 1]).max() < 1e-6


def test_a_classifier_is_drawn_whatever_the_users_matplotlib_settings(fnett):
    trained("out", "classify", {"use": "sugeno", "rules": 1}, lambda x: np.where(x > 1.3, "01", "1"))
    with mpl.rc_context({"text.usetex": True, "text.latex.preamble": r"\nosuchcommand"}):
        fnett("report", "out", "--figures", "figures")
    names = " ".join(path.stem for path in Path("figures").iterdir())
    for name in (
        "confusion-matrix",
        "roc-curves",
        "calibration",
        "importances",
        "effects",
        "response-surface",
    ):
        assert name in names
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert page.index("sugeno has accuracy 0.") < page.index("<table")


def test_the_roc_curve_is_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    members = rng.random(200) < 0.3
    scores = (members + rng.normal(size=200)).round(1)
    expected = roc_curve(members, scores, drop_intermediate=False)[:2]
    np.testing.assert_allclose(classify.roc_corners(scores, members), expected)


def test_reliability_finds_a_model_that_is_too_sure():
    rng = np.random.default_rng(0)
    confidence = rng.uniform(0.5, 1, 20_000)
    bins = classify.reliability(confidence, rng.random(20_000) < confidence - 0.2)
    assert (bins["confidence"] - bins["right"]).tolist() == pytest.approx([0.2] * 10, abs=0.04)


def test_the_trials_of_a_search_are_no_learning_curve():
    def subject(stages):
        history = pd.DataFrame({"seconds": np.arange(1.0, 7), "loss": np.arange(6.0, 0, -1), "stage": stages})
        return SimpleNamespace(label="t", table=lambda *_, **__: history)

    (plot,) = learning_curves([subject(["search (held out)"] * 3 + ["fit"] * 3), subject(["search"] * 6)])
    assert [line.get_ydata().tolist() for axes in plot.figure.axes for line in axes.lines] == [[3, 2, 1]]
