import numpy as np
import pytest

from fnett.data.splits import folds
from fnett.errors import InputError
from fnett.families.fuzzynet import problems
from fnett.families.fuzzynet.baselines import CentreRange
from fnett.families.fuzzynet.bcrisp import BCrisp
from fnett.families.fuzzynet.blend import Blend
from fnett.families.fuzzynet.direct import DirectProblem
from fnett.families.fuzzynet.forms import Form, mean_network
from fnett.families.fuzzynet.fuzzy_lm import FuzzyLM
from fnett.families.fuzzynet.linear import FuzzyLinear
from fnett.families.fuzzynet.problems import CutProblem
from fnett.families.fuzzynet.vertex import Vertex
from fnett.fuzzy import FuzzyArray
from tests.fuzzy_cases import experiment, from_spec
from tests.network_cases import awkward_rows, fit, noisy_rows, score, squared_error

FORMS = [("direct", "crisp"), *((way, kind) for way in ("interval", "exact") for kind in ("crisp", "fuzzy"))]


@pytest.mark.parametrize(
    "name, options, most",
    [
        ("polynomial", {"propagation": "interval"}, 6e-5),
        ("polynomial", {"propagation": "exact", "weights": "crisp"}, 1e-8),
        ("crisp-to-bell", {}, 1e-6),
        ("crisp-to-bell", {"weights": "fuzzy"}, 1e-6),
    ],
)
def test_unseen_inputs(name, options, most):
    task, train, test = experiment(name)
    errors = [score(task, fit(FuzzyLM(**options), train, seed), test) for seed in range(3)]
    assert np.median(errors) < most
    assert max(errors) < 10 * most


@pytest.mark.parametrize(
    "name, way, rival",
    [
        ("polynomial", "exact", BCrisp()),
        ("fuzzy-function", "direct", Vertex(corners="joint")),
        ("ediav", "interval", BCrisp(hidden=(), output="sigmoid")),
    ],
)
def test_it_says_what_it_chose_and_beats_the_best_paper_strategy(name, way, rival):
    task, train, test = experiment(name)
    fitted = fit(FuzzyLM(), train)
    assert fitted.chosen["propagation"] == fitted.model.propagation == way
    assert fitted.chosen.keys() >= {"weights", "hidden", "ridge", "solver"}
    assert score(task, fitted, test) < score(task, fit(rival, train), test)


def cross_validated(trainer, task, rows, count=5):
    splits = folds(len(rows), 5, np.random.default_rng(0))[:count]
    return np.mean([score(task, fit(trainer, rows.take(a)), rows.take(b)) for a, b in splits])


def test_it_fills_in_rules_as_well_as_the_best_paper_strategy():
    task, rows, _ = experiment("rule-base")
    rival = Vertex(corners="joint", epochs=1000)
    assert cross_validated(FuzzyLM(cuts=2), task, rows) < cross_validated(rival, task, rows)


@pytest.mark.parametrize(
    "file, spec, count, most",
    [("house_prices.csv", "house-prices", 5, 1.06), ("utsnow.csv", "utah-snow", 1, 0.9)],
)
def test_measured_data_against_the_baselines(public_data, file, spec, count, most):
    public_data(file)
    own, *others = (
        cross_validated(kind(cuts=2), *from_spec(f"benchmarks/{spec}.yaml"), count)
        for kind in (FuzzyLM, FuzzyLinear, CentreRange)
    )
    assert own < most * min(others)


@pytest.mark.parametrize("rows, bend, most", [(15, 0, 1.03), (300, 0, 1.03), (300, 1, 0.1), (5500, 1, 0.1)])
def test_it_leaves_the_baseline_only_for_a_gain(rows, bend, most):
    train, test = noisy_rows(rows, 4, 0, bend), noisy_rows(1000, 4, 1, bend)
    assert squared_error(fit(FuzzyLM(), train), test) < most * squared_error(fit(FuzzyLinear(), train), test)


def test_the_estimated_ridge_stops_overfitting():
    train, test = noisy_rows(80, 3, 0), noisy_rows(1000, 3, 1)
    estimated, none = (fit(FuzzyLM(propagation="direct", hidden=(10,), ridge=r), train) for r in ("auto", 0))
    assert squared_error(estimated, test) < 0.04 < squared_error(none, test)


@pytest.mark.parametrize("way, kind", FORMS[:3])
def test_a_large_problem_changes_to_a_first_order_method(monkeypatch, way, kind):
    monkeypatch.setattr(problems, "MOST_SECOND_ORDER_PARAMETERS", 10)
    train, test = noisy_rows(400, 3, 0), noisy_rows(500, 3, 1)
    fitted = fit(FuzzyLM(propagation=way, weights=kind, hidden=(8,)), train)
    assert fitted.chosen["solver"] == ("l-bfgs" if way == "direct" else "rprop")
    assert squared_error(fitted, test) < 0.3 * squared_error(fit(FuzzyLinear(), train), test)


@pytest.mark.parametrize("hidden", [(3,), (3, 2)])
@pytest.mark.parametrize("way, kind", FORMS[:3])
def test_a_problem_has_the_slope_and_the_error_of_its_network(way, kind, hidden):
    rng, rows = np.random.default_rng(0), noisy_rows(30, 3, 0)
    first = Form(way, kind, hidden, "linear").random_network(rows.scalers(), 11, rng)
    problem = (
        DirectProblem(first, rows, Blend().fit(rows, first)[0], rng)
        if way == "direct"
        else CutProblem(first, rows, anchored=False, coarse=False)
    )
    x, ridge = problem.start + rng.uniform(0, 0.1, len(problem.start)), 1e-3
    differences = [problem.error(x + d, ridge) - problem.error(x - d, ridge) for d in 1e-6 * np.eye(len(x))]
    assert problem.normal_equations(x, ridge)[1] == pytest.approx(np.array(differences) / 4e-6, abs=1e-8)
    misses = (
        problem.network(x, ridge).predict(rows.inputs(11)).outline - rows.targets(11).outline
    ) / first.target_scaler.scale
    assert np.mean(misses**2) == pytest.approx(
        problem.error(x, ridge) - ridge * problem.readout(x, ridge).size
    )


@pytest.mark.parametrize("way, kind", FORMS[:3])
def test_a_committee_is_the_mean_of_its_members(way, kind):
    rows = noisy_rows(60, 3, 0)
    members = [
        fit(FuzzyLM(propagation=way, weights=kind, hidden=(3,), output="linear", epochs=8), rows, seed).model
        for seed in (0, 1)
    ]
    together, *apart = (model.predict(rows.inputs(11)).outline for model in (mean_network(members), *members))
    assert together == pytest.approx(np.mean(apart, axis=0))


@pytest.mark.parametrize("rows", [1, 2, 5, 14])
@pytest.mark.parametrize("way, kind", [("auto", "auto"), *FORMS])
def test_awkward_columns_and_few_rows(way, kind, rows):
    data = awkward_rows(rows)
    hidden = "auto" if way == "auto" else (4,)
    model = fit(
        FuzzyLM(propagation=way, weights=kind, hidden=hidden, output="linear", cuts=3, epochs=20), data
    ).model
    assert model.predict(data.inputs(3)).value == pytest.approx(data.targets(3).value, abs=0.6, rel=0)
    FuzzyArray(*model.weight_cuts.transpose(1, 2, 0))
    assert model.predict(data.inputs(3) + 500).shape == (rows, 2)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"propagation": "direct", "weights": "fuzzy"}, "crisp weights"),
        ({"propagation": "exact"}, "at most 8 fuzzy inputs, not 9"),
        ({"hidden": (5000, 5000)}, "the limit is"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        FuzzyLM(**options).check(noisy_rows(10, 9, 0))
