import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fnett.data.source import Shape, load_source
from fnett.data.spec import DataSpec
from fnett.errors import InputError
from fnett.writing import frame_csv
from tests.tables import csv_text, measured, read

NUMBERS = [[1.5, -2.0], [1234.25, 0.001], [3.0, 40.0]]
CLEAN = "x,y,kind\n1.5,-2,Muy Alto\n1234.25,0.001,bajo\n3,40,bajo\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "semicolons and points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned spaces": '  x     y   kind\n  1.5  -2  "Muy Alto"\n1234.25 0.001  bajo \n\t3  40 bajo\n',
    "comment mark on the header": '# x y kind\n1.5 -2 "Muy Alto"\n1234.25 1e-3 bajo\n3 40 bajo\n',
    "comment mark against the header": "#" + CLEAN,
    "comments": CLEAN.replace("\n3,", "\n# changed the valve, twice, or so, today\n3,") + "# end of log\n",
    "line break in a name": 'x,y,kind,"Remarks\n(optional)"\n' + CLEAN.split("\n", 1)[1],
    "row names from R": '"x" "y" "kind"\n"1" 1.5 -2 "Muy Alto"\n"2" 1234.25 0.001 "bajo"\n"7" 3 40 "bajo"\n',
    "bare row names from R": "x\ty\tkind\n1\t1.5\t-2\tMuy Alto\n2\t1234.25\t0.001\tbajo\n3\t3\t40\tbajo\n",
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "padded by a logger": CLEAN + "\0" * 9,
    "spaces after commas": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "many trailing separators": SEMICOLONS.replace("\n", ";;;;\n"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "titles": "Values of x and y, 2026\nx\n\nMeasured by: Ana,,\n" + CLEAN,
    "export details": "# Exported: 2026 May 1\n# Source: the old logger\n" + CLEAN,
    "a long preamble": "".join(f"Setting {name},on,off,auto\n" for name in "abcdefghijklmnopqrst") + CLEAN,
    "padded words": CLEAN.replace("Alto", "Alto\0\0"),
    "no-break spaces": CLEAN.replace("Muy Alto", "Muy\xa0Alto"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n1234", "\n\n,,\n  \n1234") + ",,\n\n",
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "letter case": CLEAN.replace("x,y,kind", " X ,Y,KIND"),
    "all quoted": "".join('"' + line.replace(";", '","') + '"\n' for line in SEMICOLONS.splitlines()),
    "thousands": SEMICOLONS.replace("1234,25", "1.234,25"),
    "thousands in quotes": CLEAN.replace("1234.25", '"1,234.25"'),
    "thousands by spaces": SEMICOLONS.replace("1234,25", "1\u00a0234,25"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "index column": ",x,y,kind\n0,1.5,-2,Muy Alto\n1,1234.25,0.001,bajo\n2,3,40,bajo\n",
    "reordered with a note": 'kind,note,y,x\nMuy Alto,"a,\nb",-2,1.5\nbajo,,0.001,1234.25\nbajo,#N/A,40,3\n',
}


@pytest.mark.parametrize("wanted", [("x", "y", "kind"), ("kind",), ()])
@pytest.mark.parametrize("form", SAVED_AS)
def test_every_ordinary_way_of_saving_gives_the_clean_table(form, wanted):
    table = read(SAVED_AS[form], wanted)
    assert table.numbers(["x", "y"]).tolist() == NUMBERS
    assert table.texts("kind").tolist() == ["Muy Alto", "bajo", "bajo"]


def test_classes_stay_as_typed():
    assert read("x,y\n1,None\n2,NA\n3,01\n4,1\n").texts("y").tolist() == ["None", "NA", "01", "1"]
    assert read("x,y\n1,01\n\n2,1\n3,1.0\n").take(slice(1, 3)).texts("y").tolist() == ["1", "1.0"]
    assert read("x,y\n1,TRUE\n2,false\n").texts("y").tolist() == ["TRUE", "false"]


@pytest.mark.parametrize("slip", ["OAK", "Oak", "oak.", "ｏａｋ"])
def test_a_rare_slip_counts_as_the_usual_spelling(slip):
    assert set(read("x,y\n" + "1,oak\n" * 5 + f"2,{slip}\n").texts("y")) == {"oak"}


@pytest.mark.parametrize(
    ("usual", "other", "count"), [("Aa", "AA", 9), ("AaBbCc", "aabbcc", 9), ("oak", "OAK", 2)]
)
def test_case_that_may_have_a_meaning_is_kept(usual, other, count):
    assert set(read("x,y\n" + f"1,{usual}\n" * count + f"2,{other}\n").texts("y")) == {usual, other}


def test_text_that_was_guarded_against_spreadsheets_reads_back():
    labels = ["=1+1", "@home", "-1", "+", "'quoted"]
    text = frame_csv(pd.DataFrame({"=x": labels, "y": 1}))
    assert text.splitlines()[:4] == ["'=x,y", "'=1+1,1", "'@home,1", "-1,1"]
    assert read(text, ["=x", "y"]).texts("=x").tolist() == labels


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n\n3,\n", "line 4, column 'y': the cell is empty"),
        ("title\nx,y\n1,2\n#N/A,4\n", "line 4, column 'x': '#N/A' is not a number"),
        ("x,y\n1,2\n3,inf\n", "line 3, column 'y': 'inf' is not a number"),
        ("x,y\n1,True\n3,False\n", "line 2, column 'y': 'True' is not a number"),
        ('n,x,y\n"a\nb",1,2\nc,3,?\n', "line 4, column 'y'"),
        ("x,y\n1,5,2,5\n", "line 2: there are more cells than the 2 columns"),
        ("x,y\n1,2\n3,4,5\n", "line 3: there are more cells"),
        ("x,y\n1,2\n3,tri(1, 2, 3)\n", "line 3: there are more cells.*quotes"),
        ("x y z\n1 2 3\n4 5\n", "line 3: there are fewer cells"),
        ('x,y\n1,2\n3,"4\n5,6\n', "line 3: a quotation mark is never closed"),
        ("x;y\n1,5;2\n2,5;3\n3.25;4\n", "line 4, column 'x': '3.25' has '.'"),
        ('x,y,n\n1,2,lab\n2,4,"\n3,6,"\n4,8,field\n', "line 3: a quotation mark begins a cell that takes in"),
        ('n,x,y\n"big,1,2\nb,2,4\npipe 5",3,6\n', "line 2: a quotation mark begins a cell that takes in"),
        ("x,y\n1,5,2\n2,5,4\n3,5,6\n", "line 2: there are more cells"),
        ("x,y\n1,2,,,5\n3,4\n", "line 2: there are more cells"),
        ('a,b,x,y\np,q,1,2\n",",3,4\n', "line 3: a quotation mark begins a cell that takes in"),
        ("x,x,y\n1,2,3\n", "2 columns called 'x'"),
        ("x,why\n1,2\n", "no column 'y'"),
        ("1,2\n3,4\n", "no header line.*data.columns"),
        ("x,y\n\n", "no rows"),
        ("\n", "is empty"),
        (b"PK\x03\x04 cut short", "not a readable .xlsx"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
    ],
)
def test_a_bad_table_names_its_place_and_cause(text, message):
    with pytest.raises(InputError, match=rf"t\.csv.*{message}"):
        read(text).numbers(["x", "y"])


@pytest.mark.parametrize(
    ("text", "as_point", "as_comma"),
    [
        ("x;y\n1.234;2\n12;3\n", 1.234, 1234),
        ("x;y\n1.234;2,5\n12;3\n", 1.234, 1234),
        ("x\ty\n1,234\t2\n12\t3\n", 1234, 1.234),
        ('x,y\n"1,234",2\n12,3\n', 1234, 1.234),
    ],
)
def test_a_possible_thousand_is_refused_until_the_decimal_mark_is_set(text, as_point, as_comma):
    with pytest.raises(InputError, match=r"line 2, column 'x'.*could be thousands.*data\.decimal"):
        read(text).numbers(["x"])
    assert read(text, decimal=".").numbers(["x"])[0, 0] == as_point
    assert read(text, decimal=",").numbers(["x"])[0, 0] == as_comma


@pytest.mark.parametrize(
    "text",
    [
        "  1.5e+00\t  2\t\n  3\t  4\t\n",
        "% made by MATLAB 7\n1.5 2\n3 4\n",
        "1,5;2\n3;4\n",
        "Run 12\n1.5,2\n3,4\n",
        "y,x\n2,1.5\n4,3\n",
    ],
)
def test_columns_name_a_file_with_no_header_and_yield_to_a_header(text):
    assert read(text, columns=("x", "y")).numbers(["x", "y"]).tolist() == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize("cell", ["NaN", "NA", "?", "", "oops"])
@pytest.mark.parametrize("row", [1, 3, 17, 19])
def test_a_row_with_a_gap_is_never_taken_for_the_header(cell, row):
    rows = measured().tolist()
    rows[row][0] = cell
    with pytest.raises(InputError, match="no header line"):
        read(csv_text(rows), ())
    assert len(read(csv_text(rows), (), columns=("a", "b"))) == 20


def test_rows_that_end_in_a_class_are_no_header_and_all_are_kept():
    text = csv_text([["?", "?", "ash"], *([*row, "elm"] for row in measured())])
    with pytest.raises(InputError, match="no header line"):
        read(text, ())
    assert len(read(text, ["kind"], columns=("a", "b", "kind"))) == 21


@pytest.mark.parametrize("columns", [None, ("a", "b")])
@pytest.mark.parametrize("rows", [measured(), measured() - 5, (100 * measured()).astype(int)])
def test_the_numbers_that_pandas_writes_for_names_are_a_header(rows, columns):
    table = read(pd.DataFrame(rows).to_csv(index=False), (), columns=columns)
    assert table.numbers(columns or ["0", "1"]).tolist() == rows.tolist()


@pytest.mark.parametrize(
    "names", [["0", "1", "2"], ["site", "2019", "2020"], ["site", *map(str, 400.5 + np.arange(8) ** 2)]]
)
def test_years_and_wavelengths_are_a_header(names):
    rows = np.random.default_rng(0).random((9, len(names) - 1)).round(3)
    assert read(csv_text([names, *(["a", *row] for row in rows)]), ()).names == tuple(names)


@pytest.mark.parametrize("text", ["0,1\n0.1,0.905\n0.2,0.819\n0.3,0.741\n", "0,1\n1,1\n1,0\n0,0\n"])
def test_a_first_row_that_happens_to_be_0_and_1_is_data(text):
    assert len(read(text, columns=("x", "y"))) == 4


def test_columns_rename_a_header_unless_it_has_their_names_elsewhere():
    assert read("p,q\n1,2\n3,4\n", columns=("x", "y")).numbers("xy").tolist() == [[1, 2], [3, 4]]
    with pytest.raises(InputError, match="no column 'x'"):
        read("y,alpha\n1,2\n3,4\n", columns=("x", "y")).numbers("xy")


def test_a_decimal_mark_that_is_set_holds_even_where_it_is_the_separator():
    assert read('x,y\n950,"1,5"\n1.200,2\n', decimal=",").numbers("xy").tolist() == [[950, 1.5], [1200, 2]]


def test_a_quoted_note_may_span_lines_and_hold_separators():
    table = read('x,y,note\n1,2,"first\nthen, wet, cold"\n3,4,\n')
    assert (table.lines.tolist(), table.gaps.tolist()) == ([2, 4], [False, False])


@pytest.mark.parametrize("name", ["#", "%fat", "#u"])
def test_a_name_may_begin_with_a_comment_mark(name):
    assert read(f"{name},y\n1,2\n3,4\n", [name, "y"]).numbers([name]).ravel().tolist() == [1, 3]


def test_a_single_column_is_not_split():
    assert read("air temp\n1,5\n2,25\n", ["air temp"]).numbers(["air temp"]).ravel().tolist() == [1.5, 2.25]


def test_empty_rows_leave_a_trace_for_series():
    assert read("x,y\n1,2\n3,4\n\n5,6\n7,8\n\n").gaps.tolist() == [False, False, True, False]


def test_dropping_incomplete_rows_keeps_a_class_called_na(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,NA\nnan,b\n,b\n4,\n5,#N/A\n6,b\n")
    spec = DataSpec(file="t.csv", targets=["y"], missing="drop")
    table = load_source(spec, tmp_path, Shape(class_targets=True)).table
    assert table.numbers(["x"]).ravel().tolist() == [1, 6]
    assert table.texts("y").tolist() == ["NA", "b"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.text('xy12.,;\t "\n\r-e#ñ\0', max_size=40) | st.binary(max_size=40),
    st.sampled_from(["", "x,y\n", "x y\n"]),
)
def test_any_content_gives_finite_numbers_or_a_clean_error(content, header):
    try:
        numbers = read(
            header.encode() + (content if isinstance(content, bytes) else content.encode())
        ).numbers("xy")
    except InputError as error:
        assert "t.csv" in str(error)
    else:
        assert np.isfinite(numbers).all()
