import datetime
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from fnett.data.reading import packed
from fnett.errors import InputError
from tests.tables import csv_text, read, workbook

ROWS = [["x", "y", "kind"], [1.234, 2, "Muy Alto"], [2.125, None, "bajo"], [-3.5, 1e-3, "bajo"]]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])
CSV = csv_text(ROWS).encode()
ARFF = """% a comment
@RELATION 'some trees'
@attribute x REAL
@attribute 'y' integer
@ATTRIBUTE kind {'Muy Alto', bajo}
@data
1.234,2,'Muy Alto'
% another
2.125,?,bajo
-3.5,0.001,bajo
%
"""


def zipped(**files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def mat(**variables):
    savemat(stream := io.BytesIO(), variables)
    return stream.getvalue()


def parquet(frame):
    pytest.importorskip("pyarrow")
    return frame.to_parquet()


def columns():
    return {name: np.array(cells, dtype=object if name == "kind" else float) for name, cells in FRAME.items()}


FORMATS = {
    "xlsx": lambda: workbook(notes=[["about"], ["this"]], data=[["Title"], [], *([None, *r] for r in ROWS)]),
    "arff": lambda: ARFF.encode(),
    "arff from Windows": lambda: ARFF.replace("\n", "\r\n").encode("utf-8-sig"),
    "mat": lambda: mat(**columns(), rate=10.0),
    "mat struct": lambda: mat(run=columns()),
    "parquet": lambda: parquet(FRAME),
    "gz": lambda: gzip.compress(CSV),
    "arff.gz": lambda: gzip.compress(ARFF.encode()),
    "zip": lambda: zipped(**{"d/t.csv": CSV, "README.txt": "x", "__MACOSX/d/._t.csv": "x"}),
    "xlsx in zip": lambda: zipped(**{"t.xlsx": workbook(data=ROWS)}),
}


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_table(form):
    table = read(FORMATS[form]())
    np.testing.assert_array_equal(table.numbers("xy", gaps=True), FRAME[["x", "y"]])
    assert table.texts("kind").tolist() == FRAME["kind"].tolist()


@pytest.mark.parametrize("form", ["xlsx", "mat", "parquet", "gz", "zip"])
def test_a_file_that_is_cut_short_is_refused(form):
    with pytest.raises(InputError, match=r"t\.csv is not a readable"):
        read(FORMATS[form]()[:-30])


@pytest.mark.parametrize("form", ["xlsx", "arff", "mat", "parquet"])
def test_a_typed_number_is_never_read_as_text(form):
    assert read(FORMATS[form](), decimal=",").numbers("x").ravel().tolist() == [1.234, 2.125, -3.5]


def test_a_workbook_may_mix_numbers_with_text_in_the_local_notation():
    table = read(workbook(data=[["x", "y"], [1.234, 1], ["n/a", 2], ["1.200,5", 3], [2.125, "01"]]))
    np.testing.assert_array_equal(table.numbers("x", gaps=True).ravel(), [1.234, np.nan, 1200.5, 2.125])
    assert table.texts("y").tolist() == ["1", "2", "3", "01"]


def test_a_workbook_keeps_dates_truths_and_names_that_span_lines():
    day = datetime.datetime(2026, 3, 1)
    table = read(workbook(data=[["x", "Remarks\n(optional)", "y"], [day, True, 1], [], [day, False, None]]))
    assert table.names == ("x", "Remarks (optional)", "y")
    assert table.parsed("x").dtype.kind == "M"
    assert table.texts("Remarks (optional)").tolist() == ["True", "False"]
    assert (table.texts("y", gaps=True).tolist(), table.lines.tolist()) == (["1", ""], [2, 4])


def test_of_two_sheets_that_have_the_columns_one_must_be_named():
    twice = workbook(first=ROWS, second=[["x", "y"], [7, 8]])
    with pytest.raises(InputError, match=r"data\.sheet.*first, second"):
        read(twice)
    assert read(twice, sheet="second").numbers("xy").tolist() == [[7, 8]]


def test_a_formula_with_no_saved_value_is_no_gap():
    rows = [["x", "y"], [1, 2], [2, "=2*A3"], [3, 6], [4, 8], ["Total", "=SUM(B2:B5)"]]
    table = read(workbook(data=rows))
    assert table.numbers("x").ravel().tolist() == [1, 2, 3, 4]
    for use in (lambda: table.numbers("y", gaps=True), lambda: table.blank("y"), lambda: table.texts("y")):
        with pytest.raises(InputError, match="line 3, column 'y': its formula has no saved value"):
            use()


def test_a_formula_gives_its_saved_value():
    with zipfile.ZipFile(io.BytesIO(workbook(data=[["x", "y"], [1, "=2*A2"], [2, '=""']]))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].replace("<v />", "<v></v>").replace("<v></v>", "<v>2</v>", 1)
    parts["xl/worksheets/sheet1.xml"] = sheet.replace('<c r="B3"', '<c r="B3" t="str"')
    np.testing.assert_array_equal(read(zipped(**parts)).numbers("y", gaps=True).ravel(), [2, np.nan])


def test_arff_declares_categories_and_dates_and_may_be_sparse():
    head = '@relation r\n@attribute x {1,2}\n@attribute y numeric\n@attribute day date "dd/MM/yyyy"\n@data\n'
    table = read(head + '2,5,"01/02/2026"\n\n{0 1, 2 "02/02/2026"}\n')
    assert table.is_categorical("x")
    assert table.numbers("y").ravel().tolist() == [5, 0]
    assert table.parsed("day").dt.month.tolist() == [2, 2]
    assert table.lines.tolist() == [6, 8]
    with pytest.raises(InputError, match=r"not a readable ARFF.*line 6"):
        read(head + '3,5,"01/02/2026"\n')


def test_a_matrix_gives_numbered_columns_or_those_that_are_named():
    matrix = np.arange(12.0).reshape(6, 2)
    assert read(mat(X=matrix, y=matrix[:, 0]), ["y"]).names == ("X_1", "X_2", "y")
    assert read(mat(X=matrix.T), columns=("x", "y")).numbers("xy").tolist() == matrix.tolist()


def test_parquet_keeps_categories_and_a_named_index():
    table = read(parquet(FRAME.assign(site=pd.Categorical([1, 2, 1])).set_index("x")))
    assert table.is_categorical("site")
    assert table.numbers("x").ravel().tolist() == FRAME["x"].tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped(**{"a.csv": CSV, "b.csv": CSV}), r"several files \(a.csv, b.csv\)"),
        (zipped(README="x"), "no table"),
        (zipped(**{"a.zip": zipped(**{"a.csv": CSV})}), "another archive"),
        (zipped(**{"content.xml": "x"}), r"\.ods"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), "old or encrypted Excel"),
        (b"MATLAB 7.3 MAT-file".ljust(126) + b"IM", "-v7"),
        (mat(x=np.ones(3), y=np.ones(4)), "x has 3, y has 4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("form", ["xlsx", "mat", "parquet", "gz", "zip"])
def test_a_file_that_unpacks_past_the_limit_is_refused(form, monkeypatch):
    monkeypatch.setattr(packed, "MOST_UNPACKED_BYTES", 20)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(FORMATS[form]())
