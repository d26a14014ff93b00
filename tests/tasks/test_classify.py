from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from fnett.data.rows import ClassData
from fnett.tasks.classify import ClassifyTask
from tests.conftest import read_output
from tests.sugeno_cases import classifier

SPEC = "task: classify\ndata: {file: rows.csv, targets: [kind]}\n"


def write_rows(classes):
    rows = "".join(
        f"{10 * (row % len(classes)) + row / 40},{row % 3},{classes[row % len(classes)]}\n"
        for row in range(40)
    )
    Path("rows.csv").write_text(f"size,noise,kind\n{rows}")


def test_scores_match_scikit_learn_with_a_class_that_training_lacked():
    rng = np.random.default_rng(0)
    codes = np.arange(400) % 4
    inputs, labels = codes[:, None] + rng.normal(size=(400, 2)), np.array(list("abcd"))[codes]
    model = classifier(inputs[codes != 1], labels[codes != 1], rules=3)
    task = ClassifyTask(inputs=("u", "v"), targets=("y",))

    unseen = task.evaluate(model, ClassData.from_texts(inputs, labels), None)
    predicted = unseen.predictions["y"]
    assert unseen.predictions["y_true"].tolist() == labels.tolist()
    assert unseen.scores["accuracy"] == metrics.accuracy_score(labels, predicted)
    assert unseen.scores["macro_f1"] == pytest.approx(metrics.f1_score(labels, predicted, average="macro"))
    confusion = unseen.tables["confusion"].set_index("true class")
    assert np.array_equal(
        confusion, metrics.confusion_matrix(labels, predicted, labels=list(confusion.index))
    )
    expected = metrics.precision_recall_fscore_support(labels, predicted, zero_division=0, average=None)
    per_class = unseen.tables["classes"].sort_values("class")
    assert np.allclose(per_class[["precision", "recall", "f1", "rows"]].T, expected)

    seen = task.evaluate(model, ClassData.from_texts(inputs[codes != 1], labels[codes != 1]), None)
    log_loss = metrics.log_loss(labels[codes != 1], seen.predictions[["p_a", "p_c", "p_d"]])
    assert seen.scores["log_loss"] == pytest.approx(log_loss)
    assert 0 < seen.scores["calibration_error"] < 0.1 < unseen.scores["calibration_error"]


@pytest.mark.parametrize("trainer", ["sugeno", "{use: sugeno-gd, sets: [4, 1]}"])
def test_classes_stay_as_typed_through_train_predict_and_show(fnett, trainer):
    classes = ["None", "NA", "01", "1"]
    write_rows(classes)
    Path("spec.yaml").write_text(f"{SPEC}trainers: [{trainer}]\n")
    fnett("train", "spec.yaml", "--out", "out", "--jobs", 1)
    result = fnett("predict", "out", "rows.csv", "--explain")
    assert [line.split(",")[0] for line in result.stdout.splitlines()[1:5]] == classes
    predicted = read_output(result)
    assert np.allclose(predicted[[f"p_{name}" for name in classes]].sum(axis=1), 1)
    assert predicted["because"].str.match("IF .*size is ").all()
    assert "size is " in fnett("show", "out").stdout
    assert read_output(fnett("show", "out", "--format", "csv"))["rule"].max() >= predicted["rule_1"].max()


def test_the_references_are_scored_even_with_a_class_of_one_row(fnett):
    write_rows(["a", "b"])
    with Path("rows.csv").open("a") as file:
        file.write("50,0,rare\n")
    Path("spec.yaml").write_text(f"{SPEC}split: {{folds: 4}}\ntrainers: [sugeno, svc, lda]\n")
    fnett("train", "spec.yaml", "--out", "out", "--jobs", 1)
    means = pd.read_csv("out/results.csv").groupby("trainer")["test_accuracy"].mean()
    assert len(means) == 3 and means.between(0.9, 0.99).all()


def test_two_targets_are_refused(fnett):
    write_rows(["a", "b"])
    Path("spec.yaml").write_text(SPEC.replace("[kind]", "[kind, noise]"))
    assert "one column" in fnett("train", "spec.yaml", status=2).stderr
