import json
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from fnett.data.bundled import BUNDLED
from fnett.families.som.psom import Psom, PsomOptions
from fnett.report.claims import read_claims
from tests import samples

UNITS = {"spec": "s.yaml", "trainer": "psom", "column": "train_units"}


def claim(name, data, **check):
    checks = [{"what": "units", "of": UNITS, "tolerance": 1.1} | check]
    return {"id": name, "source": "Someone", "statement": "It holds.", "data": data, "checks": checks}


@pytest.fixture
def reproduce(fnett):
    Path("own/claims").mkdir(parents=True)
    samples.write(Path("own"), "cluster", seeds=[0, 1])
    Path("own/absent.yaml").write_text("task: cluster\ndata: {file: absent.csv}")
    claims = [
        claim("true", "published", at_least=3, at_most=3),
        claim("stand-in", "synthetic", at_most=10),
        claim("false", "published", over={"column": "parameters"}, at_least=1),
        claim("absent", "published", of=UNITS | {"spec": "absent.yaml"}, at_most=1),
    ]
    Path("own/claims/some.yaml").write_text(yaml.safe_dump({"claims": claims}))
    return lambda *more, status=0: fnett(
        "reproduce", "--experiments", "own", *more, "--jobs", 1, status=status
    )


def test_verdicts_follow_criterion_and_kind_of_data_and_a_refuted_claim_is_no_error(reproduce):
    assert "no recorded verdict" in reproduce("--out", "out", status=1).stderr
    reproduce("--out", "out", "--record")
    reproduce("--out", "out")
    claims = pd.read_csv("out/claims.csv")
    verdicts = ["reproduced", "holds on stand-in data", "not reproduced", "data not present"]
    assert claims["verdict"].tolist() == verdicts
    assert claims["figure"].tolist()[:3] == [3, 3, 0.5]
    assert [row["verdict"] for row in json.loads(Path("out/claims.json").read_text())] == verdicts
    assert "## false: not reproduced" in Path("out/claims.md").read_text(encoding="utf-8")


def test_a_figure_that_moves_trips_it_even_where_the_verdict_stands(reproduce, monkeypatch):
    reproduce("--record")
    fit = Psom.fit
    monkeypatch.setattr(Psom, "fit", lambda self, *rest: fit(self.model_copy(update={"min_units": 5}), *rest))
    notes = reproduce("--only", "stand-in", "--out", "broken", status=1).stderr
    assert re.search(r"stand-in: units is [5-9][.\d]*, recorded as 3", notes)
    assert "verdict" not in notes


def test_a_broken_trainer_trips_the_bundled_claims(fnett, monkeypatch):
    fnett("reproduce", "--only", "psom-units", "--out", "sound", "--jobs", 1)
    prune = PsomOptions.prune
    monkeypatch.setattr(
        PsomOptions, "prune", lambda self, *rest: prune(self.model_copy(update={"penalty": False}), *rest)
    )
    notes = fnett("reproduce", "--only", "psom-units", "--out", "broken", "--jobs", 1, status=1).stderr
    assert "the verdict is 'not reproduced', recorded as 'reproduced'" in notes


def test_every_bundled_claim_is_recorded_and_each_that_fails_says_why():
    folder = BUNDLED / "experiments" / "claims"
    recorded = json.loads((folder / "recorded.json").read_text(encoding="utf-8"))
    claims = read_claims(folder).claims
    assert sorted(claim.id for claim in claims) == sorted(recorded)
    page = (BUNDLED / "docs" / "reproduced.md").read_text(encoding="utf-8")
    for claim in claims:
        verdict = recorded[claim.id]["verdict"]
        assert claim.finding or verdict != "not reproduced"
        assert [check.what for check in claim.checks if check.judged] == list(recorded[claim.id]["figures"])
        assert f"## {claim.id}: {verdict}\n" in page
