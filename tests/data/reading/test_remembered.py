"""A model reads a new file as it read its own, where the new one leaves something open."""

from pathlib import Path

import pandas as pd
import pytest

from fnett.data.reading.reader import ReadOptions, read_for_model
from fnett.data.source import Shape, load_source
from fnett.data.spec import DataSpec
from fnett.errors import InputError
from tests.conftest import read_output
from tests.tables import csv_text, measured, workbook

THOUSANDS = "x;y\n200;4\n450;9\n950;19\n1.200;24\n1.450;29\n2.200;44\n"


@pytest.fixture
def after(tmp_path):
    """after(training file, new file, **data) is the new table."""

    def read(training, new, **data):
        for name, content in (("a", training), ("b", new)):
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        source = load_source(DataSpec(file="a", targets=["y"], **data), tmp_path, Shape())
        return read_for_model(tmp_path / "b", source.inputs, ReadOptions(), source.reading)

    return read


@pytest.mark.parametrize(
    ("new", "value"), [("x\n1.200\n", 1200), ("x;n\n1,200;a\n", 1.2), ("x,n\n1.25,a\n", 1.25)]
)
def test_the_decimal_mark_holds_unless_the_file_proves_another(after, new, value):
    assert after(THOUSANDS, new, decimal=",").numbers("x").tolist() == [[value]]


@pytest.mark.parametrize(
    ("training", "new"),
    [("x;y\n1,5;2\n2,5;3\n", "x,n\n1.200,a\n"), ("x,y\n1.5,2\n2.5,3\n", "x;n\n1.200;a\n")],
)
def test_a_file_from_another_program_is_still_in_doubt(after, training, new):
    with pytest.raises(InputError, match="could be thousands"):
        after(training, new).numbers("x")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
def test_the_encoding_holds_for_a_file_too_short_to_judge_but_not_for_unicode(after, encoding):
    training = "x,y\n低,1\n中,2\n高,3\n".encode("gbk")
    assert after(training, "x\n低\n".encode(encoding), encoding="gbk").texts("x").tolist() == ["低"]


def test_the_sheet_holds_where_several_fit(after):
    book = workbook(old=[["x", "y"], [1, 2], [2, 5]], new=[["x", "y"], [3, 4], [5, 1]])
    assert after(book, book, sheet="new").numbers("x").ravel().tolist() == [3, 5]
    assert after(book, workbook(other=[["x"], [7]]), sheet="new").numbers("x").tolist() == [[7]]


@pytest.mark.parametrize("new", ["9,1,2\n9,3,4\n", "1,2\n3,4\n", "b,a\n2,1\n4,3\n", "p,q,r\n9,1,2\n9,3,4\n"])
def test_names_by_position_hold_for_a_file_with_no_header_or_the_same_one(after, new):
    training = csv_text([["p", "q", "r"], *([1, *row] for row in measured())])
    assert after(training, new, columns=("y", "a", "b")).numbers("ab").tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("b,alpha\n2,1\n4,3\n", "no column 'a'"),
        ("u,v\n2,1\n4,3\n", "no column 'a'"),
        ("1\n2\n", "fewer cells"),
    ],
)
def test_another_header_is_never_skipped(after, new, message):
    with pytest.raises(InputError, match=message):
        after(csv_text([*row, 1] for row in measured()), new, columns=("a", "b", "y")).numbers("ab")


def test_a_code_is_judged_by_the_values_of_training(after):
    small, large = (csv_text([["x", "y"], *rows]) for rows in (measured(), -200 * measured()))
    assert after(small, "x\n-999\n").blank("x").tolist() == [True]
    assert not after(large, "x\n-999\n1\n2\n3\n4\n5\n").blank("x").any()


def test_a_large_code_needs_a_sign_in_one_of_the_two_tables(after):
    plain, coded = (csv_text([["x", "y"], *rows]) for rows in (measured(), [*measured(), [999, 1]]))
    assert after(plain, "x\n999\n").numbers("x").tolist() == [[999]]
    assert after(coded, "x\n999\n").blank("x", words=False).tolist() == [True]
    assert after(plain, coded).blank("x", words=False).sum() == 1


def test_na_stays_the_gap_or_the_name_that_it_was(after):
    gap, name = (f"x,site,y\n{cell},NA,1\n2,EU,2\n3,EU,4\n" for cell in ("NA", 1))
    assert after(gap, name).texts("site", gaps=True)[0] == ""
    assert after(name, gap).texts("site", gaps=True)[0] == "NA"


def test_a_label_in_the_first_row_is_no_unit(tmp_path):
    (path := tmp_path / "new.csv").write_text("x,z\nlow,high\n1,2\n3,4\n5,6\n")
    assert len(read_for_model(path, "xz", ReadOptions(), {})) == 4
    assert len(read_for_model(path, "xz", ReadOptions(), {"numbers": {"x": None, "z": None}})) == 3


def test_every_row_of_a_frame_is_kept_for_predictions():
    frame = pd.DataFrame({"x": [1.0] * 9 + [9.0]})
    assert len(read_for_model(frame, "x", ReadOptions(), {})) == 10


def test_predict_and_invert_read_as_training_did(fnett):
    Path("d.csv").write_text(THOUSANDS + "Total;129\n")
    Path("n.csv").write_text("x\n1.200\n")
    Path("s.yaml").write_text(
        'task: regress\ndata: {file: d.csv, target: y, decimal: ","}\ntrainers: [linear]'
    )
    fnett("train", "s.yaml", "--jobs", 1)
    assert read_output(fnett("predict", "results/s", "n.csv"))["y"].tolist() == pytest.approx([24], abs=1e-3)
    found = fnett("invert", "results/s", "--target", "y=24", "--near", "n.csv", "--format", "csv")
    assert read_output(found)["x"].tolist() == pytest.approx([1200], abs=1)
