import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

from fnett.experiment import registry
from tests import samples
from tests.conftest import read_output

AWKWARD = "=a_b & <b>[red]50% *c* | $d$\x1b[2J"


def train(fnett, out, task="classify", **keys):
    fnett("train", samples.write(Path(), task, **keys), "--out", out, "--jobs", 1)


def compared(fnett, *folders):
    return read_output(fnett("compare", *folders, "--format", "csv"))


def rewrite(folder, change):
    path = Path(folder, "results.json")
    path.write_text(json.dumps([row | change(row) for row in json.loads(path.read_text())]))


def test_means_and_spreads_are_over_folds_and_seeds_without_the_final_models(fnett):
    train(fnett, "out", split={"folds": 3}, seeds=[0, 1], trainers=["lda", {"use": "svc", "c": 0.01}])
    folds = pd.read_csv("out/results.csv").query("fold != 'all'").groupby("trainer")
    lines = compared(fnett, "out").set_index("trainer")
    for column in ("test_accuracy", "train_accuracy", "fit_seconds"):
        for summary in ("mean", "std"):
            assert lines[f"{column}_{summary}"].to_dict() == pytest.approx(
                folds[column].agg(summary).to_dict()
            )
    assert lines["runs"].tolist() == [6, 6]
    assert lines["test_accuracy_mean"].is_monotonic_decreasing


def test_a_sweep_is_won_on_validation_scores_whatever_the_test_scores_say(fnett):
    train(
        fnett,
        "out",
        "cluster",
        rank_by="quantization_error",
        trainers=[{"use": "som", "sweep": {"epochs": [1, 2, 3]}}],
    )
    rewrite(
        "out",
        lambda r: {"test_quantization_error": r["epochs"], "validation_quantization_error": -r["epochs"]},
    )
    lines = compared(fnett, "out")
    assert lines["settings"].tolist() == ["epochs=1", "epochs=2", "epochs=3"]
    assert lines["best"].tolist() == lines["sweep_winner"].tolist() == [False, False, True]
    assert "Using som epochs=3" in fnett("predict", "out", "t.csv").stderr


def test_other_data_splits_or_scores_are_never_ranked_together(fnett):
    train(fnett, "a", trainers=["lda"])
    train(fnett, "same", trainers=["svc"])
    train(fnett, "shuffled", trainers=["lda"], seeds=[1])
    train(fnett, "training", trainers=["lda"], split={})
    train(fnett, "fewer", trainers=["lda"], data={"file": "t.csv", "targets": ["y"], "rows": [0, 60]})
    train(fnett, "map", "cluster")
    lines = compared(fnett, "a", "same", "shuffled", "training", "fewer", "map")
    assert lines.groupby("basis", sort=False).size().tolist() == [2, 1, 1, 1, 1]
    assert "training score" in fnett("compare", "training").stdout


def test_ranks_are_averaged_across_experiments_and_ties_share_one(fnett):
    accuracies = {"one": {"lda": 0.9, "svc": 0.8}, "two": {"lda": 0.7, "svc": 0.7}}
    for seed, (name, accuracy) in enumerate(accuracies.items()):
        train(fnett, f"all/{name}", trainers=["lda", "svc"], seeds=[seed])
        rewrite(f"all/{name}", lambda row, accuracy=accuracy: {"test_accuracy": accuracy[row["trainer"]]})
    assert compared(fnett, "all")["average_rank"].tolist() == [1.25, 1.75] * 2
    assert "Average rank over 2" in fnett("compare", "all").stdout


def test_damaged_and_foreign_folders_are_named_and_the_rest_is_shown(fnett):
    train(fnett, "good", "cluster", trainers=["som", "psom"])
    whole = compared(fnett, "good")
    manifest = json.loads(Path("good/experiment.json").read_text())
    spoilt = {
        "cut": "{",
        "alien": "[1]",
        "newer": json.dumps(manifest | {"format": 99}),
        "hollow": json.dumps(manifest | {"datasets": {"a": 1}}),
    }
    for name, text in spoilt.items():
        shutil.copytree("good", name)
        Path(name, "experiment.json").write_text(text)
    Path("empty").mkdir()
    for command in ("compare", "report"):
        notes = fnett(command, "good", "empty", "absent", *spoilt).stderr
        assert [name for name in ("empty", "absent", *spoilt) if f"Skipped: {name}" not in notes] == []
    fnett("compare", "empty", "cut", status=2)

    Path("good/results.json").write_text("[{")
    pd.testing.assert_frame_equal(compared(fnett, "good"), whole)
    next(Path("good").glob("runs/psom*/model.npz")).write_bytes(b"PK")
    assert "psom-seed0" in fnett("report", "good").stderr
    assert "<h3>som</h3>" in Path("good/report.html").read_text(encoding="utf-8")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_a_label_stays_text_in_every_format(fnett):
    train(fnett, "out", trainers=[{"use": "lda", "label": AWKWARD}])

    def shown(form):
        return fnett("compare", "out", "--format", form).stdout

    assert "=a_b & <b>[red]50% *c* | $d$\\x1b[2J" in shown("table")
    assert r"| =a_b &amp; &lt;b&gt;\[red\]50% \*c\* \| \$d\$\\x1b\[2J |" in shown("markdown")
    assert r"=a\_b \& \textless{}b\textgreater{}{[}red{]}50\% {*}c{*} \textbar{} \$d\$" in shown("latex")
    assert json.loads(shown("json"))[0]["trainer"] == AWKWARD
    assert (
        compared(fnett, "out")["trainer"][0] == pd.read_csv("out/results.csv")["trainer"][0] == "'" + AWKWARD
    )
    fnett("report", "out")
    page = Page(Path("out/report.html"))
    assert AWKWARD in page.text
    assert "b" not in page.tags


@pytest.mark.parametrize("task", registry.TASKS)
def test_each_task_gets_an_offline_page_with_figures_of_its_own(fnett, task):
    train(fnett, "out", task)
    fnett("report", "out", "--figures", "figures", "--figure-format", "pdf")
    page = Page(Path("out/report.html"))
    figures = list(Path("figures").iterdir())
    assert all(link.startswith(("#", "data:image/svg")) for link in page.links)
    assert not page.tags & {"script", "link"}
    assert len(figures) == sum(link.startswith("data:") for link in page.links)
    assert any("learning-curves" not in path.name for path in figures)
    assert all(path.read_bytes().startswith(b"%PDF") for path in figures)
