import io
import shutil
from pathlib import Path

import pandas as pd
import pytest

import fnett as api
from fnett.experiment import registry
from tests import samples
from tests.conftest import read_output

COLUMNS = {
    "fuzzy": ["y_lo0", "y_lo1", "y_hi1", "y_hi0", "y_value"],
    "classify": ["y", "p_<b>a_b & $c$", "p_=1+1", "p_año"],
    "regress": ["y"],
    "cluster": ["unit", "distance", "label", "cluster"],
    "decode": ["message"],
    "identify": ["y"],
}
QUICK = {"fuzzy": "fuzzy-linear", "identify": "arx"}


def write(task, **keys):
    return samples.write(Path(), task, **({"trainers": [QUICK[task]]} if task in QUICK else {}) | keys)


def spanish_excel(frame):
    """Semicolons, decimal commas (in fuzzy cells too), cp1252, a title, and the header in capitals."""

    def cell(value):
        return value.replace(",", ";").replace(".", ",") if "(" in str(value) else value

    text = frame.map(cell).rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    return f"Medición del año;;\n\n{text};;\n".replace("\n", "\r\n").encode("cp1252")


def unicode_text(frame):
    return frame.to_csv(sep="\t", index=False).encode("utf-16")


def workbook(frame):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream, engine="openpyxl") as writer:
        frame.to_excel(writer, index=False, startrow=1)
        for cell in (cell for row in writer.book.active for cell in row if cell.data_type == "f"):
            cell.data_type = "s"  # =1+1 is a class, typed as text
    return stream.getvalue()


@pytest.mark.parametrize("task", registry.TASKS)
def test_a_model_that_was_moved_predicts_by_column_name_as_python_does(fnett, task):
    assert registry.entry(task).task.scores[0].name in fnett("train", write(task)).stdout
    (run,) = Path("results/s/runs").iterdir()
    assert {"result.json", "model.npz", "history.csv", "predictions.csv"} <= {
        path.name for path in run.iterdir()
    }
    expected = fnett("predict", "results/s", "t.csv").stdout
    shutil.move(run, "moved")
    shutil.rmtree("results")
    Path("t.csv").unlink()

    rows = samples.table(task)
    rows.iloc[:, ::-1].assign(extra="a note").to_csv("new.csv", index=False)
    printed = fnett("predict", "moved", "new.csv")
    assert printed.stdout == expected
    assert read_output(printed).columns.tolist() == COLUMNS[task]
    from_python = api.load("moved").predict(rows.set_axis(rows.index + 7))
    assert from_python.index[0] == 7
    numbers = from_python.select_dtypes("number").reset_index(drop=True)
    pd.testing.assert_frame_equal(numbers, read_output(printed)[numbers.columns], check_dtype=False)
    assert fnett("show", "moved").stdout.strip()
    assert len(read_output(fnett("show", "moved", "--format", "csv")))


@pytest.mark.parametrize("save", [spanish_excel, unicode_text, workbook])
@pytest.mark.parametrize("task", registry.TASKS)
def test_a_table_saved_another_way_trains_and_predicts_alike(fnett, task, save):
    outputs = []
    spec = write(task)
    for out in ("clean", "other"):
        fnett("train", spec, "--out", out)
        scores = pd.read_csv(f"{out}/results.csv").filter(regex="^(train|test)_").to_csv()
        outputs.append((scores, fnett("predict", out, "t.csv").stdout))
        Path("t.csv").write_bytes(save(samples.table(task)))
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("task", ["fuzzy", "classify", "regress", "cluster", "identify"])
def test_a_bad_cell_names_file_line_and_column_and_nothing_is_written(fnett, task):
    spec = write(task)
    rows = samples.table(task).astype(str)
    rows.loc[5, "x"] = "tri(3, 2, 1)"
    rows.to_csv("t.csv", index=False)
    result = fnett("train", spec, status=2)
    assert "t.csv, line 7, column 'x'" in result.stderr
    assert not result.stdout
    assert not Path("results").exists()


def test_a_model_from_a_file_with_no_header_reads_another_such_file(fnett):
    spec = write("identify", data={"file": "t.dat", "columns": ["x", "y"], "targets": ["y"]})
    samples.table("identify").to_csv("t.dat", sep=" ", header=False, index=False)
    fnett("train", spec)
    assert fnett("predict", "results/s", "t.dat").stdout == fnett("predict", "results/s", "t.csv").stdout


def test_naming_a_model(fnett):
    fnett("train", write("classify", trainers=["sugeno", "lda"], split={"folds": 2}, seeds=[3, 4]))
    assert "--trainer; choose from sugeno, lda" in fnett("show", "results/s", status=2).stderr
    assert "only scored" in fnett("show", "results/s", "--trainer", "lda", status=2).stderr
    assert "cannot read" in fnett("show", "nowhere", status=2).stderr
    (final,) = Path("results/s/runs").glob("sugeno-seed3-all-*")
    assert fnett("show", "results/s", "--trainer", "sugeno").stdout == fnett("show", final).stdout
    assert "--cuts does not apply" in fnett("predict", final, "t.csv", "--cuts", status=2).stderr


def test_several_specs_are_all_checked_before_any_trains(fnett):
    Path("other.yaml").write_text(write("cluster").read_text())
    Path("bad.yaml").write_text("task: clutser\ndata: {}")
    fnett("train", "s.yaml", "bad.yaml", "--out", "out", status=2)
    assert "s: 2 runs" in fnett("train", "s.yaml", "--out", "out", "--dry-run", "--set", "seeds=[1,2]").stdout
    assert not Path("out").exists()
    fnett("train", "s.yaml", "other.yaml", "--out", "out")
    assert sorted(path.name for path in Path("out").iterdir()) == ["other", "s"]


def test_missing_public_data_gets_a_pointer(fnett, monkeypatch):
    monkeypatch.delenv("FNETT_DATA", raising=False)
    fnett("examples", "mine")
    for spec in Path("mine/experiments/benchmarks").iterdir():
        notes = fnett("train", spec, status=2).stderr
        assert "FNETT_DATA" in notes
        assert "Get it from" in notes, spec


def test_examples_never_overwrite(fnett):
    fnett("examples", "mine")
    Path("mine/experiments/ediav.yaml").write_text("my own")
    assert "Kept your own" in fnett("examples", "mine").stderr
    assert Path("mine/experiments/ediav.yaml").read_text() == "my own"


def test_trainers_lists_them_and_their_options(fnett):
    starts = [tuple(line.split()[:2]) for line in fnett("trainers").stdout.splitlines()]
    assert [start for start in starts if start and start[0] in registry.TASKS] == samples.TRAINERS
    assert "exact or numeric" in fnett("trainers", "bcrisp").stdout
    assert "did you mean 'bcrisp'" in fnett("trainers", "bcrsp", status=2).stderr
