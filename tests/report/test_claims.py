import json
from pathlib import Path

import pandas as pd
import pytest
import yaml

from fnett.data.bundled import BUNDLED
from fnett.experiment.results import Experiment
from fnett.families.som.som import Som
from fnett.report.claims import Claim, read_claims
from fnett.report.verdicts import judge
from tests import samples

UNITS = {"spec": "s.yaml", "trainer": "som", "column": "train_units"}


def claim(name, data, more=None, **check):
    checks = [{"what": "units", "of": UNITS, "tolerance": 1.1} | check]
    return {"id": name, "source": "Someone", "statement": "It holds.", "data": data, "checks": checks} | (
        more or {}
    )


@pytest.fixture
def reproduce(fnett):
    Path("own/claims").mkdir(parents=True)
    samples.write(Path("own"), "cluster", seeds=[0, 1], trainers=[{"use": "som", "shape": [1, 3]}, "psom"])
    Path("own/absent.yaml").write_text("task: cluster\ndata: {file: absent.csv}\ntrainers: [som]")
    claims = [
        claim("true", "published", at_least=3, at_most=3),
        claim("stand-in", "synthetic", at_most=10),
        claim("false", "published", over={"column": "parameters"}, at_least=1),
        claim("goal", "published", {"kind": "goal"}, at_most=10),
        claim("theirs", "synthetic", {"testable": False}, at_most=10),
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
    verdicts = [
        "reproduced",
        "holds on stand-in data",
        "not reproduced",
        "met",
        "not testable",
        "data not present",
    ]
    assert claims["verdict"].tolist() == verdicts
    assert claims["figure"].tolist()[:3] == [3, 3, 0.5]
    assert [row["verdict"] for row in json.loads(Path("out/claims.json").read_text())] == verdicts
    page = Path("out/claims.md").read_text(encoding="utf-8")
    assert "## false: not reproduced" in page
    assert "Of 5, reproduced: 1, " in page and "Of 1, met: 1." in page


def test_a_figure_that_moves_trips_it_even_where_the_verdict_stands(reproduce, monkeypatch):
    reproduce("--record")
    fit = Som.fit
    monkeypatch.setattr(Som, "fit", lambda self, *rest: fit(self.model_copy(update={"shape": (1, 5)}), *rest))
    notes = reproduce("--only", "stand-in", "--out", "broken", status=1).stderr
    assert "stand-in: units is 5, recorded as 3" in notes
    assert "verdict" not in notes


@pytest.mark.parametrize(
    ("bounds", "status"),
    [([{"at_most": 4}], 0), ([{"at_most": 99}], 1), ([{"at_most": 99}, {"at_most": 1}], 1)],
    ids=["noticed", "unnoticed", "failed only where the true runs fail too"],
)
def test_a_control_must_fail_the_claim_even_when_recording(reproduce, bounds, status):
    controls = [{"what": "too many units", "change": {"som": {"shape": "[1, 6]"}}}]
    checks = [{"what": str(bound), "of": UNITS} | bound for bound in bounds]
    claims = [claim("few", "published", {"controls": controls, "checks": checks})]
    Path("own/claims/some.yaml").write_text(yaml.safe_dump({"claims": claims}))
    notes = reproduce("--record", status=status).stderr
    assert ("do not notice the control: too many units" in notes) == bool(status)
    assert ("(too many units): fails" in Path("results/reproduce/claims.md").read_text("utf-8")) != bool(
        status
    )


def judged(rows, checks, **more):
    """Of a spec whose results are these rows."""
    rows = [{"seed": 0, "fold": "all", "status": "ok"} | row for row in rows]
    experiment = Experiment(Path(), {"trainers": {row["trainer"]: {"sweep": None} for row in rows}}, rows)
    runs = {("s.yaml", row["trainer"]): experiment for row in rows}
    return judge(Claim.model_validate(claim("c", "published", {"checks": checks} | more)), runs, Path())


def test_an_order_that_holds_on_two_examples_of_four_is_not_most():
    def holds(bounds):
        checks = [
            {"what": f"{example} {bound}", "example": example, "of": UNITS, "at_most": bound}
            for example, pair in zip("abcd", bounds, strict=True)
            for bound in pair
        ]
        return judged([{"trainer": "som", "train_units": 3}], checks, needs="most").holds

    assert not holds([(4, 5), (4, 5), (4, 1), (4, 1)])
    assert holds([(4, 5), (4, 5), (4, 5), (1, 2)])


def test_cost_at_equal_error_is_that_of_the_first_run_as_good_as_the_worse_sides_best():
    curves = {"cheap": [(1, 9), (2, 6), (4, 5)], "dear": [(3, 5), (6, 2), (12, 1)]}
    rows = [{"trainer": name, "work": w, "error": e} for name, curve in curves.items() for w, e in curve]
    of = {"spec": "s.yaml", "trainer": "cheap", "column": "work"}
    check = {"what": "work", "of": of, "over": {"trainer": "dear"}, "at_equal": "error", "at_most": 1}
    assert judged(rows, [check]).figures[0].value == pytest.approx(4 / 3)


def test_every_bundled_claim_is_recorded_has_a_control_and_each_that_fails_says_why():
    folder = BUNDLED / "experiments" / "claims"
    recorded = json.loads((folder / "recorded.json").read_text(encoding="utf-8"))
    claims = read_claims(folder).claims
    assert sorted(claim.id for claim in claims) == sorted(recorded)
    page = (BUNDLED / "docs" / "reproduced.md").read_text(encoding="utf-8")
    for claim in claims:
        verdict = recorded[claim.id]["verdict"]
        assert claim.controls
        assert claim.finding or verdict not in ("not reproduced", "not testable", "missed")
        assert [check.what for check in claim.checks if check.judged] == list(recorded[claim.id]["figures"])
        assert f"## {claim.id}: {verdict}\n" in page
