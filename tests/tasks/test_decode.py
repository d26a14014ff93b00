from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fnett.data.generators.fh_cdma import FhCdma
from tests.conftest import ROOT, read_output

EXAMPLE = ROOT / "data/fh_cdma_example.csv"


def train(fnett, data="generator: {name: fh-cdma, users: 3}", more="", status=0):
    Path("spec.yaml").write_text(f"{{task: decode, data: {{{data}}}, {more}}}")
    return fnett("train", "spec.yaml", "--out", "out", "--jobs", 1, status=status)


def test_receivers_meet_the_same_messages_and_the_closed_form(fnett):
    train(
        fnett, more="trainers: [psom, majority-logic], seeds: [0, 1], sweep: {data.generator.users: [3, 5]}"
    )
    runs = pd.read_csv("out/results.csv")
    assert runs.groupby("data.generator.users")["test_word_error"].nunique().tolist() == [1, 1]
    assert (
        runs["test_closed_form_word_error"]
        .between(runs["test_word_error_low"], runs["test_word_error_high"])
        .all()
    )
    assert np.allclose(runs["test_bit_error"], runs["test_word_error"] * 7 / 12)
    assert len(pd.read_csv(f"out/runs/{runs['run'][0]}/predictions.csv")) == 1000


def test_the_papers_figure_6_and_worked_example(fnett):
    train(fnett)
    weights = read_output(fnett("show", "out", "--format", "csv")).set_index("entry")
    for message in range(7):
        own_row = weights.index.str.startswith(f"f{message}_")
        assert 0.231 * weights[f"message_{message}"].to_numpy() == pytest.approx(
            np.where(own_row, 0.198, -0.033)
        )
    assert read_output(fnett("predict", "out", EXAMPLE)).to_dict("list") == {"message": [3]}


def test_an_entry_that_is_neither_0_nor_1_is_named(fnett):
    train(fnett)
    pd.read_csv(EXAMPLE).assign(f4_c1=2).to_csv("bad.csv", index=False)
    assert "line 2, column 'f4_c1'" in fnett("predict", "out", "bad.csv", status=2).stderr


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("file: patterns.csv, targets: [message]", "from a generator"),
        ("generator: fh-cdma, rows: [0, 3]", "all the patterns"),
    ],
)
def test_other_data_is_refused(fnett, data, message):
    FhCdma().generate().to_csv("patterns.csv", index=False)
    assert message in train(fnett, data, status=2).stderr
