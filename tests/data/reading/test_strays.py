"""Rows that are no data are left out, and their look-alikes are kept."""

import numpy as np
import pandas as pd
import pytest

from fnett.data.source import Shape, load_source
from fnett.data.spec import DataSpec
from fnett.errors import InputError
from tests.tables import csv_text, measured, read, workbook

VALUES = measured()
HEADER = ["plot", "x", "y"]
DATA = [[f"p{index}", *row] for index, row in enumerate(VALUES.tolist())]
TOTAL, MEAN = VALUES.sum(axis=0).round(2).tolist(), VALUES.mean(axis=0).round(2).tolist()
SD = VALUES.std(axis=0, ddof=1).round(3).tolist()
HALVES = [part.sum(axis=0).round(2).tolist() for part in np.split(VALUES, 2)]
UNITS = [[None, "kW", "Deg C"], [None, "Avg", "Smp"]]
AROUND = {
    "total": [*DATA, ["Total", *TOTAL]],
    "total with no name": [*DATA, [None, *TOTAL]],
    "total in another language": [*DATA, ["Yhteensä", *TOTAL]],
    "total of one column": [*DATA, [], ["Grand total:", None, TOTAL[1]]],
    "total beside a mean": [*DATA, ["All", TOTAL[0], MEAN[1]]],
    "stale total": [*DATA, ["TOTAL", 150, 160]],
    "total on top": [["Total", *TOTAL], *DATA],
    "mean": [*DATA, ["Promedio", *MEAN]],
    "exact mean with no name": [*DATA, [None, *VALUES.mean(axis=0).tolist()]],
    "statistics": [*DATA, [], ["Mean", *MEAN], ["SD", *SD], ["n", 20, 20], ["Max", *VALUES.max(axis=0)]],
    "subtotals": [
        *DATA[:10],
        ["A Total", *HALVES[0]],
        *DATA[10:],
        ["B Total", *HALVES[1]],
        ["Total", *TOTAL],
    ],
    "total and notes": [*DATA, ["Total", *TOTAL], [], ["Measured by Ana"], ["in spring"]],
    "source": [*DATA, ["Source: the survey of 2026"]],
    "units": [*UNITS, *DATA],
    "units in brackets": [["-", "[m2]", "[1/s]"], *DATA],
    "no units": [["-", "-", "-"], *DATA],
    "one unit": [[None, None, "kg"], *DATA],
    "comments": [*DATA[:5], ["# paused"], *DATA[5:], ["# end", "of", "log"]],
    "repeated header": [*UNITS, *DATA[:9], HEADER, *UNITS, *DATA[9:]],
}


@pytest.mark.parametrize("save", [csv_text, lambda rows: workbook(data=rows)], ids=["csv", "xlsx"])
@pytest.mark.parametrize("kind", AROUND)
def test_rows_that_are_no_data_are_left_out_with_a_note(kind, save, caplog):
    with caplog.at_level("INFO", "fnett"):
        table = read(save([HEADER, *AROUND[kind]]))
    assert table.numbers("xy").tolist() == VALUES.tolist()
    assert table.is_numeric("x")
    assert "Left out line" in caplog.text


def test_a_summary_may_have_its_name_where_a_number_belongs():
    for last in (["Total", TOTAL[1]], ["Keskiarvo", MEAN[1]], ["end of data"]):
        assert read(csv_text([["x", "y"], *VALUES, last])).numbers("xy").tolist() == VALUES.tolist()


def test_a_clock_may_have_a_unit_too():
    assert len(read("time,x\nhh:mm,kW\n10:00,1\n10:05,3\n10:10,2\n", ["x"]).numbers("x")) == 3


def test_a_frame_is_checked_like_a_file():
    frame = pd.DataFrame(AROUND["total"], columns=HEADER)
    assert len(load_source(DataSpec(targets=["y"]), None, Shape(), frame).table) == len(VALUES)


def test_a_logger_may_repeat_its_whole_preamble():
    def segment(number, rows):
        above = [[], [f"Segment {number}"], ["Samples", 10, 10, "a", "b", "c"], ["t", "x", "y", "Comment"]]
        return csv_text([*above, *([None, *row] for row in rows)], "\t").replace(".", ",")

    table = read("Logger\n" + segment(1, VALUES[:10]) + segment(2, VALUES[10:]))
    assert table.numbers("xy").tolist() == VALUES.tolist()
    assert np.flatnonzero(table.gaps).tolist() == [10]


@pytest.mark.parametrize(("line", "gap"), [("# valve 2 opened", False), ("#1.5,2e3", True), ("", True)])
def test_a_remark_leaves_no_gap_in_a_series_but_a_row_that_was_struck_out_does(line, gap):
    assert read(f"x,y\n1,2\n3,4\n{line}\n5,6\n").gaps.tolist() == [False, False, gap]


def test_an_empty_line_after_every_row_leaves_no_gaps():
    assert not read(csv_text([["x", "y"], *VALUES]).replace("\n", "\n\n")).gaps.any()


KEPT = {
    "a class called Total": [[("Partial", "Total")[index % 2], *row] for index, row in enumerate(VALUES)],
    "a last class called Total": [*DATA[:15], *(["Total", *row] for row in VALUES[15:])],
    "one row called Total": [*DATA, ["Total", 4.25, 7.5]],
    "a person called Max": [*DATA, ["Max", 4.25, 7.5]],
    "a very large last row": [*DATA, ["p20", 400, 950]],
    "a last row that is not finite": [*DATA, ["p20", "inf", 1e308]],
    "doubling": [["p", 2.0**power, 3 * 2.0**power] for power in range(20)],
    "small counts": [["p", count, count] for count in (1, 0, 1, 0, 0, 2)],
    "the middle of a design": [
        *(["p", a, b] for a in (100.25, 300.25) for b in (1.125, 901.125)),
        ["p", 200.25, 451.125],
    ],
    "names with a hash": [[f"#{index}", *row] for index, row in enumerate(VALUES)],
    "one name with a hash": [*DATA, ["#7", 4.25, 7.5]],
    "rows that have only a name": [
        ["p", None, None],
        *DATA,
        ["2026-03-01 10:00", None, None],
        ["q", "NA", "NA"],
    ],
}


@pytest.mark.parametrize("kind", KEPT)
def test_look_alikes_are_data(kind):
    assert len(read(csv_text([HEADER, *KEPT[kind]]))) == len(KEPT[kind])


@pytest.mark.parametrize("seed", range(4))
def test_no_random_table_loses_a_row(seed):
    rng = np.random.default_rng(seed)
    draws = (lambda size: rng.poisson(1, size), lambda size: rng.pareto(0.7, size).round(1))
    for draw in draws * 10:
        rows = draw((rng.integers(4, 30), rng.integers(1, 4)))
        assert len(read(csv_text(["abc"[: rows.shape[1]], *rows]), ["a"])) == len(rows)


@pytest.mark.parametrize("first", [["p", "oops", 1.5], ["p", "oops", None], [None, "<0.1", "<0.2"]])
def test_a_bad_first_row_is_an_error_and_no_row_of_units(first):
    with pytest.raises(InputError, match="line 2, column 'x'"):
        read(csv_text([HEADER, first, *DATA])).numbers("xy")


@pytest.mark.parametrize("cells", [["low", "high"], ['"tri(1, 2, 3)"', '"[1, 2]"']])
def test_fuzzy_cells_at_the_ends_of_crisp_ones_are_data(cells):
    words = ["x", "y"] if cells[0] == "low" else []
    assert len(read(csv_text([["x", "y"], cells, *VALUES, cells]), words=words)) == len(VALUES) + 2
